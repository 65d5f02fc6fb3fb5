"""Keras layers, constant matrices and the typed parts of a network."""

from common import quiet_keras  # noqa: F401
from common.nn.backend import ON_TENSORFLOW, accelerators, compiled
from common.nn.base import PACKAGE, Layer, l2_penalty, register
from common.nn.layers import (
    Bias,
    Embedding,
    InnerProduct,
    RowEncoder,
    RowProduct,
    Rows,
    SparseRows,
    bias_terms,
    of_inner_product,
    of_rows,
    sum_of_rows,
)
from common.nn.link import Link
from common.nn.matrix import Matrix, SparseTable, Table, matrix_of
from common.nn.network import (
    ITEM,
    USER,
    Head,
    Network,
    Pair,
    Side,
    between,
    inner_product_factors,
    pair_inputs,
    weighted_product_factors,
)
from common.nn.seeding import seed_network

__all__ = [
    "ITEM",
    "ON_TENSORFLOW",
    "PACKAGE",
    "USER",
    "Bias",
    "Embedding",
    "Head",
    "InnerProduct",
    "Layer",
    "Link",
    "Matrix",
    "Network",
    "Pair",
    "RowEncoder",
    "RowProduct",
    "Rows",
    "Side",
    "SparseRows",
    "SparseTable",
    "Table",
    "accelerators",
    "between",
    "bias_terms",
    "compiled",
    "inner_product_factors",
    "l2_penalty",
    "matrix_of",
    "of_inner_product",
    "of_rows",
    "pair_inputs",
    "register",
    "seed_network",
    "sum_of_rows",
    "weighted_product_factors",
]
