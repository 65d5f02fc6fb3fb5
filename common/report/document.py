"""A report's content, as plain text that each format escapes for itself."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Heading:
    level: int
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Command:
    text: str


@dataclass(frozen=True)
class Entry:
    """A table's cell: a figure, and under it lines of detail."""

    text: str = ""
    details: Sequence[str] = ()
    verdict: str = ""

    @property
    def lines(self) -> list[str]:
        return [line for line in (self.text, *self.details) if line]


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Entry]]
    notes: Sequence[str] = ()
    """Numbered from 1."""
    prose: Sequence[int] = ()
    """The columns whose text may wrap."""


@dataclass(frozen=True)
class Picture:
    name: str
    """Of its files in the folder `figures`."""
    caption: str
    svg: bytes
    pdf: bytes


type Block = Heading | Paragraph | Command | Table | Picture


def one_line(text: str) -> str:
    """Without line breaks and control characters, which every format misreads."""
    return "".join(c if c.isprintable() else " " for c in text)
