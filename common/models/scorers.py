"""Three ways to get many scores out of a network, each cheaper than `predict`."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
from keras import ops

from common.arrays import Floats, Ints, Tensor
from common.evaluation.ranking import blocks, span
from common.nn.backend import accelerators, compiled
from common.nn.link import Link

type Parts = dict[str, Tensor]
"""Outputs of the user side and the item side, by layer name."""
type Cross = Callable[[Parts, Parts], Tensor]
"""From some users' parts and some items', the raw scores: (users, items)."""

PAIRS_AT_ONCE = 32_768
USERS_AT_ONCE = 16


class Scorer(ABC):
    """Scores by index. `refresh` must follow every change of the weights."""

    def __init__(self, link: Link, item_count: int) -> None:
        self.link, self.item_count = link, item_count

    def refresh(self) -> None:  # noqa: B027 - only scorers with tables need it
        pass

    @abstractmethod
    def pairs(self, users: Ints, items: Ints) -> Floats:
        """Raw scores of a bounded number of pairs."""

    def grid(self, users: Ints) -> Floats:
        items = np.tile(np.arange(self.item_count, dtype=np.int32), len(users))
        raw = self.raw(np.repeat(users, self.item_count), items)
        return raw.reshape(len(users), self.item_count)

    def raw(self, users: Ints, items: Ints) -> Floats:
        raw = np.empty(len(users), np.float32)
        for start in range(0, len(users), PAIRS_AT_ONCE):
            part = slice(start, start + PAIRS_AT_ONCE)
            raw[part] = self.pairs(users[part], items[part])
        return raw

    def predict(self, users: Ints, items: Ints) -> Floats:
        return self.link.predictions(self.raw(users, items))


class PairScorer(Scorer):
    """For networks that must see each pair: they run in batches of one size."""

    def __init__(
        self, link: Link, item_count: int, network: Callable[..., Tensor], batch: int
    ) -> None:
        super().__init__(link, item_count)
        self._network, self._batch = compiled(network, xla=True), batch

    def pairs(self, users: Ints, items: Ints) -> Floats:
        padded = (-(-len(users) // self._batch), self._batch)
        batches = (np.resize(x.astype(np.int32), padded) for x in (users, items))
        raw = [self._network(*batch) for batch in zip(*batches, strict=True)]
        return ops.convert_to_numpy(ops.concatenate(raw))[: len(users), 0]


class RowScorer(Scorer):
    """For networks that score all items of a user at once."""

    def __init__(
        self, link: Link, item_count: int, rows: Callable[[Tensor], Tensor]
    ) -> None:
        super().__init__(link, item_count)
        self._rows = compiled(rows)

    def grid(self, users: Ints) -> Floats:
        return np.array(self._rows(users.astype(np.int32)))

    def pairs(self, users: Ints, items: Ints) -> Floats:
        distinct, line = np.unique(users, return_inverse=True)
        return self.grid(distinct)[line, items]

    def raw(self, users: Ints, items: Ints) -> Floats:
        order = np.argsort(users, kind="stable")
        ordered, raw = users[order], np.empty(len(users), np.float32)
        for block in blocks(np.unique(users), self.item_count):
            part = order[span(ordered, block)]
            raw[part] = self.pairs(users[part], items[part])
        return raw


class EmbeddingScorer(Scorer):
    """For networks with a user side and an item side: each runs once.

    If `head` is bilinear, `factors` gives U and V with raw = U Vᵀ.
    """

    sparse_term: Callable[[Ints], sp.csr_array] | None = None
    """For some users and all items, what `head` adds to U Vᵀ."""

    def __init__(
        self,
        link: Link,
        item_count: int,
        encode: Callable[[], tuple[Parts, Parts]],
        head: Callable[[Parts], Tensor],
        cross: Cross,
        factors: Callable[[Parts], tuple[Tensor, Tensor]] | None,
    ) -> None:
        super().__init__(link, item_count)
        self._encode, self._factorise = encode, factors
        self._head, self._cross = compiled(head), cross

    def refresh(self) -> None:
        users, items = self._encode()
        factors = self._factorise(users | items) if self._factorise else ()
        self.factors = [ops.convert_to_numpy(factor) for factor in factors]
        self.users, self.items = (
            {name: ops.convert_to_numpy(table) for name, table in side.items()}
            for side in (users, items)
        )
        self._chunks: dict[int, list[Parts]] = {}

    def pairs(self, users: Ints, items: Ints) -> Floats:
        if self.factors and not self.sparse_term:
            return np.einsum("nd,nd->n", self.factors[0][users], self.factors[1][items])
        parts = _take(self.users, users) | _take(self.items, items)
        return ops.convert_to_numpy(self._head(parts))[:, 0]

    def grid(self, users: Ints) -> Floats:
        if self.factors:
            grid = self.factors[0][users] @ self.factors[1].T
            if self.sparse_term:
                grid += self.sparse_term(users).toarray()
            return grid
        # Blocks of two fixed shapes compile twice, and fit in the processor's cache.
        lines = 1 if len(users) < USERS_AT_ONCE else USERS_AT_ONCE
        pairs = PAIRS_AT_ONCE * (36 if accelerators() else 2)
        chunks, rows = self._item_chunks(pairs // lines), []
        for block in np.resize(users, (-(-len(users) // lines), lines)):
            parts = _take(self.users, block)
            row = ops.concatenate([self._cross(parts, c) for c in chunks], axis=1)
            rows.append(ops.convert_to_numpy(row)[:, : self.item_count])
        return np.concatenate(rows)[: len(users)]

    def _item_chunks(self, most: int) -> list[Parts]:
        if most not in self._chunks:
            count = -(-self.item_count // most)
            shape = (count, -(-self.item_count // count))
            padded = np.resize(np.arange(self.item_count), shape)
            self._chunks[most] = [_take(self.items, chunk) for chunk in padded]
        return self._chunks[most]


def every_pair(head: Callable[[Parts], Tensor]) -> Cross:
    def cross(users: Parts, items: Parts) -> Tensor:
        lines, columns = (next(iter(x.values())).shape[0] for x in (users, items))
        parts = {k: ops.repeat(v, columns, axis=0) for k, v in users.items()}
        parts |= {k: ops.tile(v, (lines, 1)) for k, v in items.items()}
        return ops.reshape(head(parts), (lines, columns))

    return compiled(cross, xla=True)


def _take(tables: Parts, index: Ints) -> Parts:
    return {name: ops.convert_to_tensor(table[index]) for name, table in tables.items()}
