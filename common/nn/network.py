"""A model's layers as typed parts: a user side, an item side, a head and a link."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import keras
from keras import ops

from common.arrays import Ints, Tensor
from common.nn.link import Link

USER, ITEM = "user_index", "item_index"


class Pair(NamedTuple):
    """Indices, each (batch,)."""

    user: Tensor
    item: Tensor


class Side(NamedTuple):
    """All that the head needs of a user, or of an item. Any of it may be absent."""

    vector: Tensor = None
    """The embedding, (batch, d)."""
    bias: Tensor = None
    """(batch, 1), added to the score."""
    scale: Tensor = None
    """(batch, 1), which multiplies the interaction."""
    others: Sequence[Tensor] = ()

    def map(self, change: Callable[[Any], Any]) -> Side:
        vector, bias, scale = (None if x is None else change(x) for x in self[:3])
        return Side(vector, bias, scale, tuple(map(change, self.others)))

    def present(self) -> list[Tensor]:
        return [part for part in (*self[:3], *self.others) if part is not None]


type OfSides[Result] = Callable[[Side, Side], Result]


@dataclass(frozen=True)
class Head:
    """From the two sides to raw scores. All but `pairs` are optional shortcuts."""

    pairs: OfSides[Tensor]
    """(batch, 1), for sides of equal length."""
    factors: OfSides[tuple[Tensor, Tensor]] | None = None
    """U and V with raw = U Vᵀ."""
    grid: OfSides[Tensor] | None = None
    """(users, items), for all pairs of some users and some items."""
    filters: Sequence[Callable[[Ints], Any]] = ()
    """For some users and all items, the terms that `pairs` adds to U Vᵀ."""


@dataclass(frozen=True, eq=False)
class Network:
    """Symbolic tensors of one functional model. Its methods cut functions out of it.

    Scoring runs declared sides once for all users and items. A network without
    sides may declare a `row`, or else runs whole for each pair.
    """

    pair: Pair
    raw: Tensor
    """The score before the link, (batch, 1)."""
    link: Link
    user: Side = Side()
    item: Side = Side()
    row: Tensor = None
    """The user's raw score for every item, (batch, items)."""

    def up_to(self, outputs: Any) -> Callable[..., Any]:
        """(users, items, training=False) → the values of these tensors."""
        return between(self.pair, outputs)

    def sides(self) -> Callable[..., tuple[Side, Side]]:
        """(users, items, training=False) → the two sides."""
        network = self.up_to([*self.user.present(), *self.item.present()])

        def sides(*pair: Tensor, training: bool = False) -> tuple[Side, Side]:
            values = iter(network(*pair, training=training))
            user, item = (s.map(lambda _: next(values)) for s in (self.user, self.item))
            return user, item

        return sides

    def head(self) -> OfSides[Tensor]:
        head = between([*self.user.present(), *self.item.present()], self.raw)
        return lambda user, item: head(*user.present(), *item.present())

    def layer_names(self, model: keras.Model) -> dict[str, Any]:
        """The parts as a saved file holds them."""
        names = {id(layer.output): layer.name for layer in model.layers}

        def name(tensor: Tensor) -> str | None:
            return names.get(id(tensor))

        user, item = (side.map(name)._asdict() for side in (self.user, self.item))
        return {"user": user, "item": item, "row": name(self.row)}

    @classmethod
    def of_layers(cls, model: keras.Model, names: dict[str, Any]) -> Self:
        """The reverse of `layer_names`."""

        def output(name: str | None) -> Tensor:
            return name and model.get_layer(name).output

        user, item = (Side(**names[side]).map(output) for side in ("user", "item"))
        pair, link = Pair(*map(output, Pair(*"ui"))), model.layers[-1]
        return cls(pair, link.input, link, user, item, output(names["row"]))


def pair_inputs() -> tuple[dict[str, Tensor], Pair]:
    """A model's inputs, and copies of them to build on.

    A cut at the inputs themselves would make Keras re-parent them.
    """
    inputs = {name: keras.Input((), dtype="int32", name=name) for name in (USER, ITEM)}
    user = keras.layers.Identity(name="u")(inputs[USER])
    return inputs, Pair(user, keras.layers.Identity(name="i")(inputs[ITEM]))


def between(inputs: Sequence[Tensor], outputs: Any) -> Callable[..., Any]:
    """The layers between some symbolic tensors, as a function."""
    model = keras.Model(list(inputs), outputs)

    def function(*values: Tensor, training: bool = False) -> Any:
        found = model(list(values), training=training)
        # Keras unpacks a list of one output.
        return keras.tree.flatten(found) if isinstance(outputs, list) else found

    return function


def inner_product_factors(user: Side, item: Side) -> tuple[Tensor, Tensor]:
    """U and V, where U Vᵀ is the vectors' inner product plus the biases."""
    columns = [] if user.vector is None else [(user.vector, item.vector)]
    if user.bias is not None:
        columns.append((user.bias, ops.ones_like(item.present()[0][:, :1])))
    if item.bias is not None:
        columns.append((ops.ones_like(user.present()[0][:, :1]), item.bias))
    users, items = zip(*columns, strict=True)
    return ops.concatenate(users, axis=1), ops.concatenate(items, axis=1)


def weighted_product_factors(
    output: keras.layers.Dense, user: Side, item: Side
) -> tuple[Tensor, Tensor]:
    """The same, where one linear unit reads the vectors' elementwise product."""
    bias = ops.zeros_like(user.vector[:, :1]) if user.bias is None else user.bias
    weighted = Side(user.vector * output.kernel[:, 0], bias + output.bias)
    return inner_product_factors(weighted, item)
