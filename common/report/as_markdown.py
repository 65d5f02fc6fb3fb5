"""The report in GitHub's Markdown, with its figures in files beside it."""

import html
import re
from collections.abc import Iterable, Sequence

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

# Markup, and the characters at which GitHub would start a link by itself.
SPECIAL = re.compile(r"[\\`*_\[\]<>&|~$#]|:(?=//)|(?<=www)\.", re.I)


def as_markdown(title: str, blocks: Sequence[Block]) -> str:
    return "\n\n".join(map(_block, [Heading(1, title), *blocks])) + "\n"


def _escape(text: str) -> str:
    return SPECIAL.sub(r"\\\g<0>", one_line(text))


def _block(block: Block) -> str:
    match block:
        case Heading(level, text):
            return f"{'#' * level} {_escape(text)}"
        case Paragraph(text):
            return _escape(text)
        case Command(text):
            return f"    {one_line(text)}"
        case Picture(name, caption):
            return f"![{name}](figures/{name}.svg)\n\n{_escape(caption)}"
        case FoldOut(title, blocks):
            parts = [f"<details><summary>{html.escape(one_line(title))}</summary>"]
            return "\n\n".join([*parts, *map(_block, blocks), "</details>"])
        case Table():
            header = block.flat_header
            lines = [_row(map(_escape, header)), _row(["---"] * len(header))]
            lines += [_row(map(_cell, row)) for row in block.rows]
            lines += ["", _escape(block.legend)] if block.legend else []
            listed = (f"{n}. {_escape(note)}" for n, note in enumerate(block.notes, 1))
            return "\n".join([*lines, "", *listed]).rstrip()


def _cell(entry: Entry) -> str:
    text = f"**{_escape(entry.text)}**" if entry.strong else _escape(entry.text)
    text += entry.marks and f"<sup>{_escape(entry.marks)}</sup>"
    return "<br>".join(filter(None, [text, *map(_escape, entry.details)]))


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
