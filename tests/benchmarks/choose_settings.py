"""Gives every model of a table the same search on validation rows, and keeps what wins.

It adds to each package's `baselines/chosen.json` or, with `--searched`, to the file
that the variant `searched` reads. It skips what is there already, unless `--again`.
"""

import argparse
import json
import logging
import tempfile
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from common.config import BASELINE, Winners
from common.data.sources import DataOptions, open_dataset
from common.experiments.papers import load_paper
from common.experiments.plan import plan
from common.experiments.requests import Request
from common.files import atomic_path
from common.models import Origin
from common.models.recipes import Recipe
from common.models.tuning import EVEN_TRIALS, tune

ROOT = Path(__file__).parents[2]


def search(cell, dataset, space, journal, max_minutes):
    if cell.preset == BASELINE:  # Under another name, the first trial is the defaults.
        dataset = replace(dataset, name="")
    cap = {"max_minutes": max_minutes} if max_minutes else {}
    config = cell.entry.configure(cell.preset, dataset, cell.task, cap)
    origin = Origin(cell.entry.name, cell.preset, 0)
    recipe = Recipe(cell.entry.model, dataset, cell.task, config, origin)
    return tune(recipe, space, EVEN_TRIALS, journal, progress=False)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paper")
    parser.add_argument("--data-dir", type=Path)
    for option in ("--dataset", "--model", "--task"):
        parser.add_argument(option, action="append", default=[])
    parser.add_argument("--again", action="store_true")
    parser.add_argument("--searched", action="store_true")
    parser.add_argument("--max-minutes", type=float, help="A cap on each trial.")
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("common.models.tuning").setLevel(logging.INFO)
    scratch = Path(tempfile.gettempdir(), "egci-sfrrg-choices")
    scratch.mkdir(exist_ok=True)
    variants = ["searched"] * options.searched
    request = Request(
        (), options.dataset, options.model, variants=variants, tasks=options.task
    )
    for cell in plan([load_paper(options.paper)], request):
        winners = Winners(ROOT / options.paper / "baselines" / "chosen.json")
        space = cell.preset == BASELINE and cell.entry.model.config_class.search
        if cell.variant.search:
            space, winners = cell.variant.search.space, cell.variant.search.winners
        key = winners.key(cell.entry.name, cell.task, cell.source)
        if not space or (key in winners.all() and not options.again):
            continue
        dataset = open_dataset(cell.source, DataOptions(options.data_dir))
        journal = scratch / key
        settings, figure = search(cell, dataset, space, journal, options.max_minutes)
        print(f"{key}: {figure:.4f} with {settings}", flush=True)
        with FileLock(scratch / "lock"), atomic_path(winners.path) as temporary:
            chosen = sorted((winners.all() | {key: settings}).items())
            lines = (f" {json.dumps(k)}: {json.dumps(v)}" for k, v in chosen)
            temporary.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
