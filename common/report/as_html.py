"""The report as one page, which loads nothing from elsewhere."""

import base64
from collections.abc import Sequence
from html import escape
from pathlib import Path

from common.report.document import (
    Block,
    Command,
    Entry,
    FoldOut,
    Heading,
    Paragraph,
    Picture,
    Table,
)

PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
<main>
<h1>{title}</h1>
<nav>{links}</nav>
{body}
</main>
</body>
</html>
"""


def as_html(title: str, blocks: Sequence[Block]) -> str:
    links = (
        f'<a href="#part{number}">{escape(block.text)}</a>'
        for number, block in enumerate(blocks)
        if isinstance(block, Heading) and block.level == 2
    )
    return PAGE.format(
        title=escape(title),
        style=Path(__file__).with_name("style.css").read_text(encoding="utf-8"),
        links="\n".join(links),
        body="\n".join(_block(number, block) for number, block in enumerate(blocks)),
    )


def _block(number: int, block: Block) -> str:
    match block:
        case Heading(level, text):
            return f'<h{level} id="part{number}">{escape(text)}</h{level}>'
        case Paragraph(text):
            return f"<p>{escape(text)}</p>"
        case Command(text):
            return f"<pre>{escape(text)}</pre>"
        case Picture(_, caption, svg):
            source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
            return (
                f'<figure><div class="wide"><img src="{source}" '
                f'alt="{escape(caption)}"></div>'
                f"<figcaption>{escape(caption)}</figcaption></figure>"
            )
        case Table():
            return _table(block)
        case FoldOut(title, blocks):
            inner = "\n".join(_block(number, x) for x in blocks)
            return f"<details><summary>{escape(title)}</summary>\n{inner}</details>"


def _table(table: Table) -> str:
    groups = (f'<th colspan="{n}">{escape(text)}</th>' for text, n in table.groups)
    above = f'<tr class="groups">{"".join(groups)}</tr>' if table.groups else ""
    header = "".join(f"<th>{escape(text)}</th>" for text in table.header)
    body = "\n".join(
        ('<tr class="part">' if number in table.rules else "<tr>")
        + "".join(_cell(entry, n in table.prose) for n, entry in enumerate(row))
        + "</tr>"
        for number, row in enumerate(table.rows)
    )
    notes = "".join(f"<li>{escape(note)}</li>" for note in table.notes)
    legend = table.legend and f'<p class="legend">{escape(table.legend)}</p>'
    kind = "figures" if table.name else "text" if table.prose else "plain"
    return (
        f'<div class="wide" tabindex="0"><table class="{kind}">'
        f"<thead>{above}<tr>{header}</tr></thead>\n<tbody>{body}</tbody></table></div>"
        f"{legend}{notes and f'<ol>{notes}</ol>'}"
    )


def _cell(entry: Entry, prose: bool) -> str:
    kinds = f"{'prose ' * prose}{entry.verdict.replace(' ', '-')}".strip()
    text = f"<b>{escape(entry.text)}</b>" if entry.strong else escape(entry.text)
    marks = entry.marks and f"<sup>{escape(entry.marks)}</sup>"
    details = "".join(f"<small>{escape(line)}</small>" for line in entry.details)
    opening = f'<td class="{escape(kinds)}">' if kinds else "<td>"
    return f"{opening}{text}{marks}{details}</td>"
