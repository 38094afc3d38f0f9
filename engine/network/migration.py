"""Bring the weights of a field that was stored in an earlier format up to date. Its answers stay the same."""

import torch
from torch import Tensor
from torch.nn import functional

from .features import HINT_CHANNELS

#: Format 1 lacks these layers, and format 3 those. They change nothing while they are untrained.
SINCE_FORMAT_2 = ("field.first.cross_middle.", "field.cell_network.", "field.cross_fine.")
SINCE_FORMAT_4 = ("field.second_cells.", "field.third_cells.")
#: Before format 3 the field has one hourglass, whose layers are the field's own.
HOURGLASS = ("to_middle", "to_coarse", "lift", "context", "project", "from_coarse", "cross_middle", "from_middle")

Weights = dict[str, Tensor]


def _idle_copy(weights: Weights, source: str, name: str, to_volume: str) -> Weights:
    """A new hourglass that changes nothing. Should the model be trained on, a copy is a better start than noise."""
    copy = {key.replace(source, name, 1): old for key, old in weights.items() if key.startswith(f"field.{source}.")}
    silent = {key: torch.zeros_like(old) for key, old in copy.items() if ".from_middle.1." in key}
    width = len(weights["field.stem.0.weight"])
    return copy | silent | {f"field.{to_volume}.weight": torch.zeros(width, width, 1, 1, 1)}


def migrated(stored: Weights, version: int, untrained: Weights) -> Weights:
    """The `stored` weights of format 1 to 3, under the names and in the shapes of an `untrained` network."""
    weights = {
        name.replace("field.", "field.first.", 1) if name.split(".")[1] in HOURGLASS else name: weight
        for name, weight in stored.items()
    }
    if version == 1:
        weights |= {name: new for name, new in untrained.items() if name.startswith(SINCE_FORMAT_2)}
    if version <= 2:
        weights |= _idle_copy(weights, "first", "second", "to_volume")
        stem = weights["field.stem.0.weight"]
        weights["field.stem.0.weight"] = functional.pad(stem, (0, 0, 0, 0, 0, HINT_CHANNELS - stem.shape[1]))
    weights |= {name: new for name, new in untrained.items() if name.startswith(SINCE_FORMAT_4)}
    return weights | _idle_copy(weights, "second", "third", "third_to_volume")
