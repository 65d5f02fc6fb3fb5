"""Drawing one panel of each kind. Bars are 95% intervals over the seeds."""

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from common.config import BASELINE
from common.experiments.lines import Line
from common.experiments.verdicts import BY_DISTANCE
from common.report.canvas import COLOURS, colour_of
from common.report.outline import Figure, Outline
from common.report.selection import grouped, pick, setup
from common.report.statistics import margin
from common.report.wording import is_truncated

BUCKETS = ("head", "middle", "tail")
ROLES = {
    BASELINE: ("baselines", "s"),
    "paper": ("the papers' models, as published", "o"),
    "tuned": ("tuned (ours, not the papers' method)", "^"),
}


def size_of(line: Line) -> int:
    """Of a step such as `depth=3`."""
    return int(line.step.split("=")[1])


def _role(line: Line) -> str:
    return "searched" if line.searched else ROLES.get(line.preset, [line.preset])[0]


def _margin(line: Line) -> float:
    return margin(list(line.values.values()))


def draw_sweep(figure: Figure, axes: Axes, lines: list[Line]) -> None:
    for curve in grouped(lines, setup).values():
        sizes = [size_of(line) for line in curve]
        means, colour = [line.mean for line in curve], colour_of(curve[0])
        bars = [_margin(line) for line in curve]
        axes.errorbar(
            sizes, means, bars, color=colour, marker="o", label=_role(curve[0])
        )
        for size, line in zip(sizes, curve, strict=True):
            if is_truncated(line) or line.collapsed:
                axes.plot(size, line.mean, "o", color=colour, mfc="white", zorder=3)
        axes.set(xticks=sizes, xlabel=curve[0].step.split("=")[0])
    if peak := figure.peaks.get(lines[0].dataset):
        axes.axvline(peak, color="black", linestyle=":", label="the paper's best")
    axes.set_ylabel(lines[0].metric)


def draw_rows(outline: Outline, figure: Figure, axes: Axes, lines: list[Line]) -> None:
    for row, line in enumerate(lines):
        colour = colour_of(line)
        fill = "white" if is_truncated(line) or line.collapsed else colour
        axes.errorbar(line.mean, row, xerr=_margin(line), color=colour)
        axes.plot(line.mean, row, "o", color=colour, mfc=fill, label=_role(line))
        if not line.repeats:
            axes.text(
                0.02, row, "diverged", transform=axes.get_yaxis_transform(), va="center"
            )
        if line.published is not None and line.preset != "tuned":
            axes.plot(line.published, row, "kx", label="published")
        if figure.against and line.step == figure.against:
            axes.axvline(line.mean, color=colour, linewidth=0.6)
    by_step = figure.labels == "step"
    labels = [(by_step and line.step) or outline.label(line) for line in lines]
    axes.set_xlabel(lines[0].metric)
    axes.set_yticks(range(len(lines)), labels)
    axes.set_ylim(len(lines) - 0.5, -0.5)
    axes.grid(axis="y", color="#e4e4e4")


def draw_scatter(axes: Axes, lines: list[Line]) -> None:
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


def draw_curves(outline: Outline, axes: Axes, lines: list[Line]) -> None:
    for line in lines:
        for run in line.runs:
            checks = [c for c in run.outcome.curve if "validation" in c]
            points = (
                [check[key] for check in checks] for key in ("epoch", "validation")
            )
            label = outline.label(line)
            axes.plot(*points, ".-", color=colour_of(line), lw=1, label=label)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.set(xlabel="epoch", ylabel="RMSE" if lines[0].task == "rating" else "NDCG@20")


def draw_buckets(outline: Outline, axes: Axes, lines: list[Line]) -> None:
    name = "RMSE" if lines[0].task == "rating" else "R@10"
    for line in lines:
        means = [line.of_metric(f"{name} {bucket}").mean for bucket in BUCKETS]
        label = "best baseline" if line.preset == BASELINE else outline.label(line)
        shape = "o-" if line.mode == "observed" else "o:"
        axes.plot(range(3), means, shape, color=colour_of(line), label=label)
    axes.set_xticks(range(3), BUCKETS)
    axes.set_ylabel(name)


def draw_debias(axes: Axes, lines: list[Line]) -> None:
    for path in grouped(lines, setup).values():
        bias = [line.of_metric("popularity@10") for line in path]
        x, y = ([line.mean for line in side] for side in (bias, path))
        across, up = ([_margin(line) for line in side] for side in (bias, path))
        axes.errorbar(
            x, y, up, across, marker="o", color=colour_of(path[0]), label=_role(path[0])
        )
        for line, place in zip(path, zip(x, y, strict=True), strict=True):
            text = {"observed": "0", "do": "1"}.get(line.mode, line.mode.split("=")[-1])
            axes.annotate(text, place, (5, -11), textcoords="offset points")
    axes.margins(0.12)
    axes.set(xlabel="mean popularity of the top 10", ylabel=lines[0].metric)
