"""A report's content, as plain text that each format escapes for itself."""

from collections.abc import Iterator, Sequence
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
    strong: bool = False
    marks: str = ""
    """Signs after the figure, which the table's legend explains."""

    @property
    def lines(self) -> list[str]:
        return [line for line in (self.text + self.marks, *self.details) if line]


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Entry]]
    notes: Sequence[str] = ()
    """Numbered from 1."""
    prose: Sequence[int] = ()
    """The columns whose text may wrap."""
    groups: Sequence[tuple[str, int]] = ()
    """A row above the header: titles, and the columns that each spans."""
    rules: Sequence[int] = ()
    """The rows that begin a new part."""
    legend: str = ""
    name: str = ""
    """Of its own file in the folder `tables`, if it has one."""
    caption: str = ""

    @property
    def flat_header(self) -> list[str]:
        """For formats without spans."""
        above = [title for title, span in self.groups for _ in range(span)]
        pairs = zip(above or [""] * len(self.header), self.header, strict=True)
        return [", ".join(filter(None, pair)) for pair in pairs]


@dataclass(frozen=True)
class Picture:
    name: str
    """Of its files in the folder `figures`."""
    caption: str
    svg: bytes
    pdf: bytes


@dataclass(frozen=True)
class FoldOut:
    """Detail that a first reading skips."""

    title: str
    blocks: Sequence[Block]


type Block = Heading | Paragraph | Command | Table | Picture | FoldOut


def unfolded(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from unfolded(block.blocks) if isinstance(block, FoldOut) else [block]


def one_line(text: str) -> str:
    """Without line breaks and control characters, which every format misreads."""
    return "".join(c if c.isprintable() else " " for c in text)
