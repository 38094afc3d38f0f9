"""Bring the weights of a field that was stored in an earlier format up to date. Its answers stay the same."""

import torch
from torch import Tensor
from torch.nn import functional

from .features import HINT_CHANNELS

#: Format 1 lacks these layers, which change nothing while they are untrained.
SINCE_FORMAT_2 = ("field.first.cross_middle.", "field.cell_network.", "field.cross_fine.")
#: Nor do these parts, which all before the given format lack.
LATER_PARTS = {"judge.": 4, "matcher.": 5}
#: Before format 3 the field has one hourglass, whose layers are the field's own.
HOURGLASS = ("to_middle", "to_coarse", "lift", "context", "project", "from_coarse", "cross_middle", "from_middle")
#: While these are zero, the second hourglass changes nothing.
SECOND_OUTPUTS = ("field.second.from_middle.1.weight", "field.second.from_middle.1.bias", "field.to_volume.weight")


def _in_format_3(stored: dict[str, Tensor], version: int, untrained: dict[str, Tensor]) -> dict[str, Tensor]:
    weights = {
        name.replace("field.", "field.first.", 1) if name.split(".")[1] in HOURGLASS else name: weight
        for name, weight in stored.items()
    }
    if version == 1:
        weights |= {name: new for name, new in untrained.items() if name.startswith(SINCE_FORMAT_2)}
    # Should the model be trained on, a copy of the first hourglass is a better start than noise.
    first = {name: weight for name, weight in weights.items() if name.startswith("field.first.")}
    weights |= {name.replace("first", "second", 1): weight for name, weight in first.items()}
    weights |= {name: torch.zeros_like(untrained[name]) for name in SECOND_OUTPUTS}
    stem = weights["field.stem.0.weight"]
    weights["field.stem.0.weight"] = functional.pad(stem, (0, 0, 0, 0, 0, HINT_CHANNELS - stem.shape[1]))
    return weights


def migrated(stored: dict[str, Tensor], version: int, untrained: dict[str, Tensor]) -> dict[str, Tensor]:
    """The `stored` weights of format 1 to 4, under the names and in the shapes of an `untrained` network."""
    weights = _in_format_3(stored, version, untrained) if version < 3 else stored
    lacking = tuple(part for part, since in LATER_PARTS.items() if version < since)
    return weights | {name: new for name, new in untrained.items() if name.startswith(lacking)}
