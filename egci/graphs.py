"""The user graph A_u and the item graph A_i (§4.3-4.4)."""

import scipy.sparse as sp

from common.data import Interactions
from egci.config import EGCIConfig
from egci.fast.adjacency import Adjacency
from egci.fast.factors import Factors, co_rating_factors


def adjacency(config: EGCIConfig, rows: Interactions, name: str) -> Adjacency:
    """The graph of the users of `rows`. Transposed rows give that of the items.

    As printed, A is 1 between two users who rated a common item, and on the diagonal.
    `paper` reads it as I + D^-½ A D^-½, the first-order form of Kipf and Welling.
    """
    if not config.graph:
        return Adjacency.of(Factors(sp.eye_array(rows.shape[0], format="csr")), name)
    factors = co_rating_factors(rows.matrix(), config.normalised)
    return Adjacency.of(factors, name, config.floats, own_term=config.own_term)
