"""Each point that the paper leaves open, changed from `paper` one at a time."""

from common.config import Settings
from common.experiments.declarations import Variant

CHANGES: dict[str, Settings] = {
    "our reading": {},
    "A as printed": {"normalised": False, "own_term": False},
    "no own term": {"own_term": False},
    "no graph": {"graph": False},
    "raw codes": {"encoding": "raw"},
    "standardised codes": {"encoding": "standardised"},
    "no names": {"attribute_names": ()},
    "rare values": {"rare_values": True},
    "unit rows": {"unit_rows": "all"},
    "linear p": {"popularity": "linear"},
    "no p": {"popularity": "none"},
    "concatenation": {"interaction": "concatenation"},
    "linear head": {"mlp_depth": 1},
    "five MLP layers": {"mlp_depth": 5},
    "hidden targets": {"hide_targets": True},
}

READINGS = (
    *(Variant(name, settings, "paper") for name, settings in CHANGES.items()),
    Variant("all as printed", {}, "literal"),
)
