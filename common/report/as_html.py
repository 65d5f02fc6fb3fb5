"""The report as one page, which loads nothing from elsewhere."""

import base64
from collections.abc import Sequence
from html import escape
from pathlib import Path

from common.report.document import (
    Block,
    Command,
    Entry,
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


def _table(table: Table) -> str:
    header = "".join(f"<th>{escape(text)}</th>" for text in table.header)
    rows = (
        "".join(_cell(entry, n in table.prose) for n, entry in enumerate(row))
        for row in table.rows
    )
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    notes = "".join(f"<li>{escape(note)}</li>" for note in table.notes)
    return (
        f'<div class="wide" tabindex="0"><table><thead><tr>{header}</tr></thead>\n'
        f"<tbody>{body}</tbody></table></div>{notes and f'<ol>{notes}</ol>'}"
    )


def _cell(entry: Entry, prose: bool) -> str:
    kinds = f"{'prose ' * prose}{entry.verdict.replace(' ', '-')}".strip()
    details = "".join(f"<small>{escape(line)}</small>" for line in entry.details)
    opening = f'<td class="{escape(kinds)}">' if kinds else "<td>"
    return f"{opening}{escape(entry.text)}{details}</td>"
