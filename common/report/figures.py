"""The report's figures. Each title states the point that its runs make."""

from collections.abc import Iterable
from functools import partial
from statistics import mean, median

from common.config import BASELINE, OUTSIDE
from common.experiments.lines import Line
from common.experiments.verdicts import BY_DISTANCE
from common.report import panels
from common.report.canvas import picture
from common.report.document import Picture
from common.report.outline import Figure, Outline
from common.report.selection import grouped, headline, pick, setup
from common.report.statistics import against_the_best, compare, direction

KINDS = {"RMSE": "RMSE (lower is better)", "P": "Precision", "R": "Recall"}

type Panels = dict[str, list[Line]]


def declared(outline: Outline, figure: Figure, lines: list[Line]) -> list[Picture]:
    chosen = [x for m in figure.metrics for x in pick(lines, metric=m, **figure.of)]
    if figure.kind == "sweep":
        chosen = [x for x in chosen if x.step and x.repeats and x.mode == "observed"]
    elif figure.kind == "debias":
        chosen = [x for x in chosen if len(x.runs[0].modes) > 2 and x.repeats]
    else:
        chosen = pick(chosen, mode="observed")
    if not (
        parts := grouped(chosen, lambda x: f"{outline.name(x.dataset)}, {x.metric}")
    ):
        return []
    draw = partial(picture, figure.name, caption=figure.caption, panels=parts)
    if figure.kind == "sweep":
        return draw(_peak_point(figure, parts), draw=partial(panels.draw_sweep, figure))
    if figure.kind == "debias":
        return draw(_debias_point(parts), draw=panels.draw_debias)
    return draw(
        _rows_point(outline, figure, parts),
        draw=partial(panels.draw_rows, outline, figure),
        height=1 + 0.22 * max(map(len, parts.values())),
        width=5,
    )


def _best(lines: Iterable[Line]) -> Line | None:
    sound = (line for line in lines if line.repeats and not line.collapsed)
    return max(sound, key=lambda x: direction(x.metric) * x.mean, default=None)


def _peak_point(figure: Figure, parts: Panels) -> str:
    curves = [curve for x in parts.values() for curve in grouped(x, setup).values()]
    bests = [best for curve in curves if (best := _best(curve))]
    agree = sum(panels.size_of(x) == figure.peaks.get(x.dataset) for x in bests)
    knob = curves[0][0].step.split("=")[0]
    return f"The paper's best {knob} is the best on {agree} of {len(curves)} curves"


def _debias_point(parts: Panels) -> str:
    paths = [path for x in parts.values() for path in grouped(x, setup).values()]
    metric = paths[0][0].metric

    def change(name: str) -> str:
        ends = ([x.of_metric(name).mean for x in (p[0], p[-1])] for p in paths)
        return f"{mean(do / (observed or 1) - 1 for observed, do in ends):+.0%}"

    popularity, accuracy = change("popularity@10"), change(metric)
    return f"Eq. 1 changes popularity by {popularity}, and {metric} by {accuracy}"


def _rows_point(outline: Outline, figure: Figure, parts: Panels) -> str:
    """The best row of each panel. Ours competes only where all steps are compared."""
    points = []
    for title, lines in parts.items():
        by_step = figure.labels == "step"
        if best := _best(x for x in lines if by_step or x.preset != "tuned"):
            points.append(f"{title}: {(by_step and best.step) or outline.label(best)}")
    return f"Best on {'; on '.join(points)}" if points else "No row learnt anything"


def published_against_measured(lines: list[Line]) -> list[Picture]:
    cells = [x for x in pick(lines, mode="observed") if x.published and x.repeats]
    cells = [line for line in cells if setup(line) in panels.ROLES]
    kinds = grouped(cells, lambda line: line.metric.split("@")[0])
    parts = {title: kinds[kind] for kind, title in KINDS.items() if kind in kinds}
    own = [line.verdict for line in cells if line.preset != "tuned"]
    judged = [verdict for verdict in own if verdict in BY_DISTANCE]
    point = (
        f"Of {len(own)} measured cells, {len(judged)} can be compared, and "
        f"{len(judged) - judged.count('worse')} of those are matched or bettered"
    )
    caption = (
        "A cell on the line is reproduced. Hollow marks are unattainable, not "
        "comparable, truncated or collapsed."
    )
    return picture(
        "published-measured", point, caption, parts, panels.draw_scatter, 3.3
    )


def learning_curves(outline: Outline, lines: list[Line]) -> list[Picture]:
    own = [x for x in pick(headline(lines), mode="observed") if x.repeats]
    if not (own := [line for line in own if line.preset not in (BASELINE, OUTSIDE)]):
        return []
    parts = grouped(own, lambda x: f"{outline.name(x.dataset)}, {x.task}")
    epoch = median(run.outcome.best_epoch for line in own for run in line.runs)
    point = f"Half of the runs validate best by epoch {epoch:.0f}"
    caption = "Learning curves on the validation rows, one per seed."
    draw = partial(panels.draw_curves, outline)
    return picture(f"{own[0].paper}-curves", point, caption, parts, draw)


def by_popularity(outline: Outline, lines: list[Line]) -> list[Picture]:
    if not (lines := [line for line in headline(lines) if line.repeats]):
        return []
    tables = grouped(lines, lambda x: (x.dataset, x.task)).values()
    parts = dict(_with_the_best_baseline(outline, table) for table in tables)
    shown = [line for part in parts.values() for line in part]
    names = {"rating": "RMSE", "topn": "R@10"}
    ends = (
        [line.of_metric(f"{names[line.task]} {x}") for x in ("head", "tail")]
        for line in shown
    )
    worse = sum(direction(a.metric) * (a.mean - b.mean) > 0 for a, b in ends)
    point = f"{worse} of {len(shown)} rows are less accurate on unpopular items"
    caption = (
        "The paper's model and the best baseline, by the popularity of the test item. "
        "Each group of items holds a third of the training rows."
    )
    draw = partial(panels.draw_buckets, outline)
    return picture(f"{lines[0].paper}-popularity", point, caption, parts, draw)


def _with_the_best_baseline(
    outline: Outline, lines: list[Line]
) -> tuple[str, list[Line]]:
    """The rival that the tables name for the row with the most seeds."""
    title = outline.name(lines[0].dataset)
    title += ", RMSE" if lines[0].task == "rating" else ", R@10"
    own = [line for line in lines if line.preset != BASELINE]
    ours = max(own or lines, key=lambda line: line.repeats)
    tests = compare([(ours, rival) for rival in pick(lines, preset=BASELINE)])
    if not tests:
        return title, own
    best = against_the_best(tests).rival
    return f"{title}, against {outline.name(best.model)}", [best, *own]
