"""The whole network, its weights file and the device that it runs on."""

import json
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import nn

from ..data import OrthosketchError
from .decoder import ViewDecoder
from .field import Field
from .layers import channels_last

BUNDLED_WEIGHTS = Path(__file__).with_name("weights.safetensors")
FORMAT_VERSION = 1


class Network(nn.Module):
    """The field and the view decoder. `width` is the channel count of their finest layers."""

    def __init__(self, width: int = 32) -> None:
        super().__init__()
        self.width = width
        self.field = Field(width)
        self.decoder = ViewDecoder(width)
        channels_last(self)

    @property
    def device(self) -> torch.device:
        return self.field.view_place.device


def best_device() -> torch.device:
    """CUDA or MPS when present, else the CPU."""
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def save_network(network: Network, path: Path) -> None:
    """Write half-precision weights, with the format version and the configuration as metadata."""
    tensors = {
        name: (weight.half() if weight.is_floating_point() else weight).cpu().contiguous()
        for name, weight in network.state_dict().items()
    }
    about = {"format": FORMAT_VERSION, "architecture": "field", "width": network.width}
    save_file(tensors, path, {"orthosketch": json.dumps(about)})


def load_network(path: Path = BUNDLED_WEIGHTS) -> Network:
    """Read a file that `save_network` wrote, onto the CPU. The file holds only numbers and text."""
    try:
        with safe_open(path, "pt") as file:
            about = json.loads((file.metadata() or {})["orthosketch"])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if about["format"] > FORMAT_VERSION:
            raise OrthosketchError(f"The model {path} needs a newer release of Orthosketch.")
        network = Network(about["width"])
        network.load_state_dict(tensors)
    except (OSError, SafetensorError, KeyError, RuntimeError, json.JSONDecodeError) as error:
        raise OrthosketchError(f"The model {path} is missing, damaged or not an Orthosketch model.") from error
    return network.eval()
