"""Drawing panels with Matplotlib, in one style and with repeatable files."""

import io
import textwrap
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from common.digests import digest
from common.experiments.lines import Line
from common.report.document import Picture, one_line

MOST_COLUMNS = 3
LETTERS_PER_INCH, TITLE_LETTERS = 13, 9.5
# Okabe and Ito's colours, which readers with colour blindness can tell apart.
COLOURS = {
    "baseline": "#707070",
    "literal": "#cc79a7",
    "paper": "#d55e00",
    "searched": "#e69f00",
    "tuned": "#0072b2",
    "outside": "#009e73",
}
STYLE: Any = {
    "font.size": 10,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "lines.markersize": 5,
    "svg.fonttype": "none",
    "svg.hashsalt": "report",
    "text.parse_math": False,
    "text.usetex": False,
}


def colour_of(line: Line) -> str:
    return COLOURS["searched" if line.searched else line.preset]


def picture(
    name: str,
    point: str,
    caption: str,
    panels: Mapping[str, list[Line]],
    draw: Callable[[Axes, list[Line]], None],
    height: float = 2.7,
    width: float = 3.5,
) -> list[Picture]:
    """A panel per title, under the `point` that they make; or nothing, without any."""
    if not panels:
        return []
    columns = min(len(panels), MOST_COLUMNS)
    rows = -(-len(panels) // columns)
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        size = (max(width * columns, 7), height * rows + 0.8)
        figure, legend = Figure(size, layout="constrained"), dict[str, Any]()
        heading = textwrap.fill(
            one_line(point), int(TITLE_LETTERS * size[0]), max_lines=3
        )
        figure.suptitle(heading, fontsize=12, fontweight="bold")
        for number, (title, lines) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(rows, columns, number)
            axes.set_title(textwrap.fill(one_line(title), 40, max_lines=2))
            draw(axes, lines)
            handles, labels = axes.get_legend_handles_labels()
            legend |= dict(zip(labels, handles, strict=True))
        if legend:
            below: Any = "outside lower center"
            fit = int(LETTERS_PER_INCH * size[0]) // (max(map(len, legend)) + 6)
            figure.legend(legend.values(), legend, loc=below, ncols=min(max(fit, 1), 4))
        svg, pdf = io.BytesIO(), io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        figure.set_layout_engine("none")
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    if split := next(iter(panels.values()))[0].split:
        name = f"{name}-{digest(split)[:6]}"
    return [Picture(name, caption, svg.getvalue(), pdf.getvalue())]
