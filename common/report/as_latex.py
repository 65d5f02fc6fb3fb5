"""The report as a LaTeX article with booktabs tables, for pdflatex."""

from collections.abc import Sequence

from common.report.document import (
    Block,
    Command,
    Entry,
    FoldOut,
    Heading,
    Paragraph,
    Picture,
    Table,
    one_line,
)

PREAMBLE = r"""\documentclass{article}
\usepackage[a4paper,margin=20mm]{geometry}
\usepackage{array,booktabs,graphicx,longtable}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\setlength{\tabcolsep}{4pt}
\setlength{\LTleft}{0pt}
\setcounter{LTchunksize}{1000}
\raggedright
\begin{document}"""
PROSE_SHARE = 0.74
"""Of the line, shared by a table's columns that wrap."""

SYMBOLS = {
    **{c: rf"\{c}" for c in "#$%&_{}"},
    # Brackets and stars would be read as arguments of the line break before them.
    **{c: f"{{{c}}}" for c in "[]*"},
    **{c: rf"{{\ttfamily\char{ord(c)}}}" for c in '\\^~<>|"`'},
    "-": "-{}",
    "±": r"$\pm$",
    "−": "$-$",
    "×": r"$\times$",
    "§": r"\S{}",
    "†": r"$\dagger$",
}
ACCENTED = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ"


def as_latex(title: str, blocks: Sequence[Block]) -> str:
    parts = [
        PREAMBLE,
        rf"{{\LARGE {_escape(title)}\par}}",
        *filter(None, map(_block, blocks)),
    ]
    return "\n\n".join([*parts, "\\end{document}\n"])


def as_float(table: Table) -> str:
    """For `\\input` in a paper, which needs only the package booktabs."""
    label = rf"\caption{{{_escape(table.caption)}}}\label{{tab:{table.name}}}"
    lines = [r"\begin{table}\centering", label, _tabular(table), r"\end{table}"]
    return "\n".join([r"% Needs \usepackage{booktabs}.", *lines, ""])


def _tabular(table: Table) -> str:
    spans, start = [], 1
    for title, span in table.groups:
        spans += [rf"\cmidrule(lr){{{start}-{start + span - 1}}}"] * bool(title)
        start += span
    above = (rf"\multicolumn{{{n}}}{{c}}{{{_escape(t)}}}" for t, n in table.groups)
    rows = (
        r"\midrule " * (number in table.rules) + " & ".join(map(_figure, row)) + r" \\"
        for number, row in enumerate(table.rows)
    )
    return "\n".join(
        [
            r"{\footnotesize\setlength{\tabcolsep}{3pt}",
            rf"\begin{{tabular}}{{{'l' * len(table.header)}}}\toprule",
            *[rf"{' & '.join(above)} \\ {''.join(spans)}"] * bool(table.groups),
            rf"{' & '.join(map(_escape, table.header))} \\ \midrule",
            *rows,
            r"\bottomrule\end{tabular}\par\smallskip",
            rf"\parbox{{\linewidth}}{{\scriptsize {_escape(table.legend)}}}}}",
        ]
    )


def _figure(entry: Entry) -> str:
    text = rf"\textbf{{{_escape(entry.text)}}}" if entry.strong else _escape(entry.text)
    return text + (entry.marks and rf"\textsuperscript{{{_escape(entry.marks)}}}")


def _escape(text: str) -> str:
    """Letters that pdflatex's fonts lack are written as their code points."""

    def typeset(c: str) -> str:
        known = c.isascii() or c in ACCENTED + ACCENTED.upper()
        return SYMBOLS.get(c, c if known else f"(U+{ord(c):04X})")

    return "".join(map(typeset, one_line(text)))


def _block(block: Block) -> str:
    match block:
        case Heading(level, text):
            return rf"\{'sub' * (level - 2)}section*{{{_escape(text)}}}"
        case Paragraph(text):
            return _escape(text)
        case Command(text):
            return rf"{{\small\ttfamily {_escape(text)}\par}}"
        case Picture(name, caption):
            size = r"width=\linewidth,height=0.6\textheight,keepaspectratio"
            return (
                rf"\parbox{{\linewidth}}{{\includegraphics[{size}]"
                rf"{{figures/{name}.pdf}}\par\small {_escape(caption)}}}"
            )
        case Table():
            return _tabular(block) if block.name else _table(block)
        case FoldOut():  # Paper has no folds, so the detail stays in the other formats.
            return ""


def _table(table: Table) -> str:
    width = PROSE_SHARE / max(len(table.prose), 1)
    wrapping = rf">{{\raggedright\arraybackslash}}p{{{width:.2f}\linewidth}}"
    columns = (wrapping if n in table.prose else "l" for n in range(len(table.header)))
    rows = (
        " & ".join(_cell(entry, n in table.prose) for n, entry in enumerate(row))
        for row in table.rows
    )
    return "\n".join(
        [
            rf"{{\footnotesize\begin{{longtable}}{{{''.join(columns)}}}",
            rf"\toprule {' & '.join(map(_escape, table.header))} \\ \midrule",
            *(rf"{row} \\ \addlinespace[2pt]" for row in rows),
            r"\bottomrule\end{longtable}",
            *(rf"{n}. {_escape(note)}\par" for n, note in enumerate(table.notes, 1)),
            rf"{_escape(table.legend)}\par}}",
        ]
    )


def _cell(entry: Entry, prose: bool) -> str:
    lines = [_escape(line) for line in entry.lines]
    if prose or len(lines) < 2:
        return r" \newline ".join(lines)
    stacked = r" \\ ".join(lines)
    return rf"\begin{{tabular}}[t]{{@{{}}l@{{}}}}{stacked}\end{{tabular}}"
