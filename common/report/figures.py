"""The report's figures. Bars are 95% intervals over the seeds."""

from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from common.config import BASELINE
from common.experiments.lines import Line
from common.experiments.verdicts import BY_DISTANCE
from common.report.canvas import COLOURS, colour_of, picture
from common.report.document import Picture
from common.report.outline import Figure
from common.report.selection import facet, grouped, headline, method, pick, setup
from common.report.statistics import against_the_best, compare, margin
from common.report.wording import is_truncated

BUCKETS = ("head", "middle", "tail")
KINDS = {"RMSE": "RMSE (lower is better)", "P": "Precision", "R": "Recall"}
ROLES = {
    BASELINE: ("baselines", "s"),
    "paper": ("the papers' models, as published", "o"),
    "tuned": ("tuned (not the papers' method)", "^"),
}


def declared(figure: Figure, lines: list[Line]) -> list[Picture]:
    chosen = [x for m in figure.metrics for x in pick(lines, metric=m, **figure.of)]
    if figure.kind == "sweep":
        panels = grouped((x for x in chosen if x.step and x.repeats), _title)
        return picture(figure.name, figure.caption, panels, _draw_sweep)
    panels = grouped(chosen, _title)
    height = 0.9 + 0.2 * max(map(len, panels.values()), default=0)
    draw = partial(_draw_rows, figure.labels)
    return picture(figure.name, figure.caption, panels, draw, height, width=5)


def published_against_measured(lines: list[Line]) -> list[Picture]:
    cells = [x for x in pick(lines, mode="observed") if x.published and x.repeats]
    cells = [line for line in cells if setup(line) in ROLES]
    kinds = grouped(cells, lambda line: line.metric.split("@")[0])
    panels = {title: kinds[kind] for kind, title in KINDS.items() if kind in kinds}
    caption = (
        "Published cells against ours. A cell on the line is reproduced. Hollow "
        "marks are unattainable, not comparable, truncated or collapsed."
    )
    return picture("published-measured", caption, panels, _draw_scatter, 3.3)


def learning_curves(paper: str, lines: list[Line]) -> list[Picture]:
    own = [x for x in headline(lines) if x.preset != BASELINE and x.mode == "observed"]
    panels = grouped((x for x in own if x.repeats), lambda x: f"{x.dataset}, {x.task}")
    caption = "Learning curves on the validation rows, one per seed."
    return picture(f"{paper}-curves", caption, panels, _draw_curves)


def by_popularity(paper: str, lines: list[Line]) -> list[Picture]:
    tables = grouped((x for x in headline(lines) if x.repeats), _task_title)
    panels = dict(_with_the_best_baseline(*table) for table in tables.items())
    caption = (
        "Accuracy by popularity, for the paper's model and the best baseline. Each "
        "group of items holds a third of the training rows."
    )
    return picture(f"{paper}-popularity", caption, panels, _draw_buckets)


def _title(line: Line) -> str:
    return f"{line.dataset}, {line.metric}"


def _task_title(line: Line) -> str:
    return f"{line.dataset}, {'RMSE' if line.task == 'rating' else 'R@10'}"


def _with_the_best_baseline(title: str, lines: list[Line]) -> tuple[str, list[Line]]:
    """The rival that the tables name for the row with the most seeds."""
    own = [line for line in lines if line.preset != BASELINE]
    ours = max(own or lines, key=lambda line: line.repeats)
    tests = compare([(ours, rival) for rival in pick(lines, preset=BASELINE)])
    if not tests:
        return title, own
    best = against_the_best(tests).rival
    return f"{title}, against {best.model}", [best, *own]


def _margin(line: Line) -> float:
    return margin(list(line.values.values()))


def _draw_sweep(axes: Axes, lines: list[Line]) -> None:
    for name, curve in grouped(lines, setup).items():
        sizes = [int(line.step.split("=")[1]) for line in curve]
        means, colour = [line.mean for line in curve], colour_of(curve[0])
        bars = [_margin(line) for line in curve]
        axes.errorbar(sizes, means, bars, color=colour, marker="o", label=name)
        for size, line in zip(sizes, curve, strict=True):
            if is_truncated(line) or line.collapsed:
                axes.plot(size, line.mean, "o", color=colour, mfc="white", zorder=3)
        axes.set(xticks=sizes, xlabel=curve[0].step.split("=")[0])


def _draw_rows(named_by: str, axes: Axes, lines: list[Line]) -> None:
    for row, line in enumerate(lines):
        colour = colour_of(line)
        fill = "white" if is_truncated(line) or line.collapsed else colour
        axes.errorbar(line.mean, row, xerr=_margin(line), color=colour)
        axes.plot(line.mean, row, "o", color=colour, mfc=fill, label=line.preset)
        if not line.repeats:
            axes.text(
                0.02, row, "diverged", transform=axes.get_yaxis_transform(), va="center"
            )
        if line.published is not None:
            axes.plot(line.published, row, "kx", label="published")
    labels = [facet(line, named_by) or method(line) for line in lines]
    axes.set_yticks(range(len(lines)), labels)
    axes.set_ylim(len(lines) - 0.5, -0.5)
    axes.grid(axis="y", color="#e4e4e4")


def _draw_scatter(axes: Axes, lines: list[Line]) -> None:
    for preset, (label, marker) in ROLES.items():
        for judged, group in grouped(
            pick(lines, preset=preset),
            lambda line: line.verdict in BY_DISTANCE,
        ).items():
            axes.scatter(
                [line.published or 0 for line in group],
                [line.mean for line in group],
                24,
                marker=marker,
                edgecolors=COLOURS[preset],
                facecolors=COLOURS[preset] if judged else "none",
                label=label,
            )
    start = lines[0].published or 0
    axes.axline((start, start), slope=1, color="black", linewidth=0.6)
    axes.set(xlabel="published", ylabel="measured")


def _draw_curves(axes: Axes, lines: list[Line]) -> None:
    for line in lines:
        for run in line.runs:
            checks = [c for c in run.outcome.curve if "validation" in c]
            points = (
                [check[key] for check in checks] for key in ("epoch", "validation")
            )
            label = f"{line.model} {setup(line)}"
            axes.plot(*points, ".-", color=colour_of(line), lw=1, label=label)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.set(xlabel="epoch", ylabel="RMSE" if lines[0].task == "rating" else "NDCG@20")


def _draw_buckets(axes: Axes, lines: list[Line]) -> None:
    name = "RMSE" if lines[0].task == "rating" else "R@10"
    for line in lines:
        means = [line.of_metric(f"{name} {bucket}").mean for bucket in BUCKETS]
        label = "best baseline" if line.preset == BASELINE else method(line)
        shape = "o-" if line.mode == "observed" else "o:"
        axes.plot(range(3), means, shape, color=colour_of(line), label=label)
    axes.set_xticks(range(3), BUCKETS)
