"""Records with made-up figures, as a run would write them."""

from common.experiments.lines import lines_of
from common.experiments.records import Record
from common.experiments.store import save_record
from common.report.selection import shown_lines

PRESETS = {"egci": "paper", "sfrrg": "paper"}


def records(model, values, published=None, groups=(), outcome=None, **labels):
    """One record per value, from seed 0. The metric is RMSE, or P@5 for top-N."""
    labels = {
        "paper": "egci",
        "experiment": "table4",
        "dataset": "lastfm",
        "task": "rating",
        "model": model,
        "variant": "",
        "preset": PRESETS.get(model, "baseline"),
        "overrides": {},
    } | labels
    metric = "RMSE" if labels["task"] == "rating" else "P@5"
    row = str(abs(hash(repr([labels, outcome]))))
    fields = [
        {
            "command": "",
            "searched": labels["variant"] == "searched",
            "seed": seed,
            "row": row,
            "recipe": "a",
            "key": f"{row}-seed{seed}",
            "written": 0,
            "modes": ["observed"],
            "by_popularity": False,
            "reconstruction": False,
            "published": {metric: published} if published else {},
            "derived": False,
            "unattainable": {},
            "incomparable": "",
            "outcome": {
                "config": {},
                "fingerprint": "0123456789",
                "versions": {"python": "3"},
                "device": "a processor",
                "seconds": 1,
                "diverged": "",
                "truncated": "",
                "curve": [{"epoch": 1, "validation": value}],
                "measures": {"observed": {"full": {metric: value}, "sampled": {}}},
                "groups": {"observed": {metric: list(groups)}},
            }
            | (outcome or {}),
        }
        | labels
        for seed, value in enumerate(values)
    ]
    return [Record(**record) for record in fields]


def lines(*rows):
    return shown_lines(lines_of(record for row in rows for record in row))


def folder(path, *rows):
    for record in (record for row in rows for record in row):
        save_record(path, record)
    return path
