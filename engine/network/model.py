"""The whole network, its weights file and the device that it runs on."""

import json
import zlib
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from ..data import OrthosketchError
from .decoder import ViewDecoder
from .field import Field
from .judge import Judge
from .layers import channels_last
from .matcher import Matcher
from .migration import migrated
from .paper import PaperNetwork

BUNDLED_WEIGHTS = Path(__file__).with_name("weights.safetensors")
FORMAT_VERSION = 5


class FieldNetwork(nn.Module):
    """The field, the view decoder, the judge of holes and the matcher. `width` scales all but the last."""

    architecture = "field"

    def __init__(self, width: int = 32) -> None:
        super().__init__()
        self.width = width
        self.field = Field(width)
        self.decoder = ViewDecoder(width)
        self.judge = Judge(2 * width)
        self.matcher = Matcher()
        channels_last(self)


Network = FieldNetwork | PaperNetwork
ARCHITECTURES: dict[str, type[Network]] = {"field": FieldNetwork, "paper": PaperNetwork}


def _checksum(tensors: dict[str, Tensor]) -> int:
    return zlib.crc32(b"".join(tensors[name].numpy().tobytes() for name in sorted(tensors)))


def save_network(network: Network, path: Path) -> None:
    """Write half-precision weights, with the format version and the configuration as metadata."""
    tensors = {
        name: (weight.half() if weight.is_floating_point() else weight).cpu().contiguous()
        for name, weight in network.state_dict().items()
    }
    about = {"format": FORMAT_VERSION, "architecture": network.architecture, "width": network.width}
    about["crc32"] = _checksum(tensors)
    save_file(tensors, path, {"orthosketch": json.dumps(about)})


def load_network(path: Path = BUNDLED_WEIGHTS) -> Network:
    """Read a file that `save_network` wrote, onto the CPU. The file holds only numbers and text."""
    try:
        with safe_open(path, "pt") as file:
            about = json.loads((file.metadata() or {})["orthosketch"])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if about["format"] > FORMAT_VERSION:
            raise OrthosketchError(f"The model {path} needs a newer release of Orthosketch.")
        if about.get("crc32", _checksum(tensors)) != _checksum(tensors):
            raise SafetensorError("The checksum differs.")
        network = ARCHITECTURES[about["architecture"]](about["width"])
        if about["format"] < FORMAT_VERSION and isinstance(network, FieldNetwork):
            tensors = migrated(tensors, about["format"], network.state_dict())
        network.load_state_dict(tensors)
    except (OSError, SafetensorError, KeyError, RuntimeError, json.JSONDecodeError) as error:
        advice = "reinstall Orthosketch" if path == BUNDLED_WEIGHTS else "choose another, or none for the bundled one"
        raise OrthosketchError(
            f"The model {path} is missing, damaged or not an Orthosketch model: {advice}."
        ) from error
    return network.eval()
