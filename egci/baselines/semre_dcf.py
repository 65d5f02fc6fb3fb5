"""SemRe-DCF, a reconstruction from the abstract of "Multiple Auxiliary Information
Based Deep Model for Collaborative Filtering", JCST, 2018."""

import numpy as np
import pandas as pd
import scipy.sparse as sp

from common import nn
from common.arrays import Floats
from common.data import Attribute, TrainingData
from common.models.graphs import scale_rows
from common.models.svd import leading_svd
from egci.baselines.cfn import CFNConfig, CFNWithSide
from egci.baselines.side import unit_scale, user_side

TEXT_ATTRIBUTES = ("title", "name", "tags", "plot", "description")


@nn.register
class SemReDCF(CFNWithSide):
    """I-CFN++ whose side vector is the mean word vector of the item's text.

    Word vectors come from latent semantic analysis of those texts.
    """

    @classmethod
    def side_vectors(cls, config: CFNConfig, data: TrainingData) -> Floats:
        texts = [a for a in data.attributes if a.name in TEXT_ATTRIBUTES]
        words = _words(texts, data.shape[1])
        if not words.nnz:
            words = _words(list(data.attributes), data.shape[1])
        rarity = np.log(1 + data.shape[1] / words.sum(axis=0))
        weighted = scale_rows(words @ sp.diags_array(rarity), power=0.5)
        items = unit_scale(
            scale_rows(words) @ leading_svd(weighted, config.side_width)[2]
        )
        return user_side(data, items) if config.rows == "users" else items


def _words(attributes: list[Attribute], item_count: int) -> sp.csr_array:
    """Items × words, binary, for the words that two items or more have."""
    parts = [a.texts().set_axis(a.items) for a in attributes] or [
        pd.Series(dtype="str")
    ]
    words = (
        pd.concat(parts)
        .str.lower()
        .str.split(r"[\s_,.:;!?()/-]+", regex=True)
        .explode()
    )
    items = words.index.to_numpy(np.int32)
    return Attribute.of("word id", items, words.astype("str")).indicators(item_count)
