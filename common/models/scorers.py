"""Three ways to get many scores out of a network, each cheaper than `predict`."""

import threading
from collections.abc import Callable
from functools import partial

import keras
import numpy as np
from keras import ops

from common import nn
from common.arrays import Floats, Ints, Tensor, blocks, span
from common.errors import InputError
from common.evaluation.scorer import PAIRS_AT_ONCE, Scorer
from common.models.learner import DEBIAS

USERS_AT_ONCE, WHOLE_RUNS_AT_ONCE = 16, 64


class ScorerCache:
    """A model's scorers, kept in step with its weights. Keras does not save it."""

    def __init__(self, model: keras.Model) -> None:
        self.model, self.lock = model, threading.RLock()
        self._scorers: dict[str, NetworkScorer] = {}
        self._checksums: dict[str, bytes] = {}
        # The constants are too large to reread.
        weights = [w for w in model.weights if not hasattr(w, "constant")]
        sums = (lambda: [ops.sum(w, 0) for w in weights]) if weights else None
        self._sums = nn.compiled(sums) if sums else list

    def current(self, mode: str) -> Scorer:
        with self.lock:
            checksum = b"".join(np.asarray(x).tobytes() for x in self._sums())
            if mode not in self._scorers:
                # A sweep of debias must not keep a copy of the sides for each value.
                for earlier in [m for m in self._scorers if m.startswith(DEBIAS)]:
                    del self._scorers[earlier], self._checksums[earlier]
                self._scorers[mode] = self._new(mode)
            if self._checksums.get(mode) != checksum:
                self._scorers[mode].refresh()
                self._checksums[mode] = checksum
            return self._scorers[mode]

    def _new(self, mode: str) -> NetworkScorer:
        model, network = self.model, self.model.network
        modes, needed = model.modes(model.settings), "do" if DEBIAS in mode else mode
        if needed not in modes:
            raise InputError(
                f"This {model.origin.model} model has no prediction mode {mode!r}. "
                f"Choices: {', '.join(modes)}. Debiasing needs EGCI with a popularity "
                "branch: train it with --preset paper, or with --set popularity=log."
            )
        if network.user.present():
            return SideScorer(network, model.data.shape, model.head(mode))
        kind = PairScorer if network.row is None else RowScorer
        return kind(network, model.data.shape)


class NetworkScorer(Scorer):
    def __init__(self, network: nn.Network, shape: tuple[int, int]) -> None:
        super().__init__(shape[1])
        self.link, self.scale, self.shape = network.link, network.link.scale, shape

    def refresh(self) -> None:
        """It must follow every change of the weights."""

    def linked(self, raw: Floats) -> Floats:
        return self.link.predictions(raw)


class PairScorer(NetworkScorer):
    """For networks that must see each pair: they run in batches of one size."""

    def __init__(self, network: nn.Network, shape: tuple[int, int]) -> None:
        super().__init__(network, shape)
        self._network = nn.compiled(network.up_to(network.raw), xla=True)

    def pairs(self, users: Ints, items: Ints) -> Floats:
        padded = (-(-len(users) // WHOLE_RUNS_AT_ONCE), WHOLE_RUNS_AT_ONCE)
        batches = (np.resize(x.astype(np.int32), padded) for x in (users, items))
        raw = [self._network(*batch) for batch in zip(*batches, strict=True)]
        return ops.convert_to_numpy(ops.concatenate(raw))[: len(users), 0]


class RowScorer(NetworkScorer):
    """For networks that score all items of a user at once."""

    def __init__(self, network: nn.Network, shape: tuple[int, int]) -> None:
        super().__init__(network, shape)
        self._rows = nn.compiled(nn.between([network.pair.user], network.row))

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


class SideScorer(NetworkScorer):
    """For networks with a user side and an item side: each runs once."""

    def __init__(
        self, network: nn.Network, shape: tuple[int, int], head: nn.Head
    ) -> None:
        super().__init__(network, shape)
        self._sides, self.head = network.sides(), head
        self._pairs = nn.compiled(head.pairs)
        self._grid = head.grid or nn.compiled(partial(_every_pair, head.pairs), True)

    def refresh(self) -> None:
        sides = self._sides(*(np.arange(size, dtype=np.int32) for size in self.shape))
        factors = self.head.factors(*sides) if self.head.factors else ()
        self.factors = [ops.convert_to_numpy(factor) for factor in factors]
        self.users, self.items = (side.map(ops.convert_to_numpy) for side in sides)
        if self.users.vector is not None:
            self.vectors = self.users.vector, self.items.vector
        self._chunks: dict[int, list[nn.Side]] = {}

    def pairs(self, users: Ints, items: Ints) -> Floats:
        if self.factors and not self.head.filters:
            return np.einsum("nd,nd->n", self.factors[0][users], self.factors[1][items])
        raw = self._pairs(_take(self.users, users), _take(self.items, items))
        return ops.convert_to_numpy(raw)[:, 0]

    def grid(self, users: Ints) -> Floats:
        if self.factors:
            grid = self.factors[0][users] @ self.factors[1].T
            for term in self.head.filters:
                grid += term(users)
            return grid
        # Blocks of two fixed shapes compile twice, and fit in the processor's cache.
        lines = 1 if len(users) < USERS_AT_ONCE else USERS_AT_ONCE
        pairs = PAIRS_AT_ONCE * (36 if nn.accelerators() else 2)
        chunks, rows = self._item_chunks(pairs // lines), []
        for block in np.resize(users, (-(-len(users) // lines), lines)):
            side = _take(self.users, block)
            row = ops.concatenate([self._grid(side, c) for c in chunks], axis=1)
            rows.append(ops.convert_to_numpy(row)[:, : self.item_count])
        return np.concatenate(rows)[: len(users)]

    def _item_chunks(self, most: int) -> list[nn.Side]:
        if most not in self._chunks:
            count = -(-self.item_count // most)
            shape = (count, -(-self.item_count // count))
            padded = np.resize(np.arange(self.item_count), shape)
            self._chunks[most] = [_take(self.items, chunk) for chunk in padded]
        return self._chunks[most]


def _every_pair(head: Callable[..., Tensor], users: nn.Side, items: nn.Side) -> Tensor:
    lines, columns = (side.present()[0].shape[0] for side in (users, items))
    users = users.map(lambda x: ops.repeat(x, columns, axis=0))
    items = items.map(lambda x: ops.tile(x, (lines, 1)))
    return ops.reshape(head(users, items), (lines, columns))


def _take(side: nn.Side, index: Ints) -> nn.Side:
    return side.map(lambda table: ops.convert_to_tensor(table[index]))
