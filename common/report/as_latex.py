"""The report as a LaTeX article with booktabs tables, for pdflatex."""

from collections.abc import Sequence

from common.report.document import (
    Block,
    Command,
    Entry,
    Heading,
    Paragraph,
    Picture,
    Table,
    one_line,
)

PREAMBLE = r"""\documentclass{article}
\usepackage[a4paper,landscape,margin=15mm]{geometry}
\usepackage{array,booktabs,graphicx,longtable}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\setlength{\tabcolsep}{4pt}
\setlength{\LTleft}{0pt}
\setcounter{LTchunksize}{1000}
\raggedright
\begin{document}"""
PROSE_SHARE = 0.7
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
}
ACCENTED = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ"


def as_latex(title: str, blocks: Sequence[Block]) -> str:
    parts = [PREAMBLE, rf"{{\LARGE {_escape(title)}\par}}", *map(_block, blocks)]
    return "\n\n".join([*parts, "\\end{document}\n"])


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
            size = r"width=0.8\linewidth,height=0.7\textheight,keepaspectratio"
            return (
                rf"\parbox{{\linewidth}}{{\includegraphics[{size}]"
                rf"{{figures/{name}.pdf}}\par\small {_escape(caption)}}}"
            )
        case Table():
            return _table(block)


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
            "}",
        ]
    )


def _cell(entry: Entry, prose: bool) -> str:
    lines = [_escape(line) for line in entry.lines]
    if prose or len(lines) < 2:
        return r" \newline ".join(lines)
    stacked = r" \\ ".join(lines)
    return rf"\begin{{tabular}}[t]{{@{{}}l@{{}}}}{stacked}\end{{tabular}}"
