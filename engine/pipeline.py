"""The method, from sketches to mesh."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from .data import Reconstruction, Sketch
from .fusion import fuse
from .network.model import BUNDLED_WEIGHTS, Network, best_device, load_network
from .network.predict import predict_maps, predict_silhouettes
from .poisson import mesh_points
from .sketches.drawing import Drawing, prepare
from .sketches.holes import open_holes
from .snapping import snap as snap_mesh

Progress = Callable[[str], None]


def network_for(model: Path | None) -> Network:
    """The network in the file `model`, or the bundled one, on the best device. Loaded once."""
    path = model or BUNDLED_WEIGHTS
    return _load(path, path.stat().st_mtime_ns if path.is_file() else 0)


@lru_cache(maxsize=1)
def _load(path: Path, _changed: int) -> Network:
    return load_network(path).to(best_device())


def understand(sketches: dict[str, Sketch], model: Path | None = None) -> Drawing:
    """The registered drawing, with its holes open."""
    drawing = prepare(sketches)
    return open_holes(drawing, predict_silhouettes(network_for(model), drawing))


def run(
    sketches: dict[str, Sketch],
    snap: bool = True,
    model: Path | None = None,
    progress: Progress = lambda _: None,
) -> Reconstruction:
    """The mesh, in the sketches' plane coordinates if they have any and otherwise in shape units."""
    progress("Reading the sketches")
    drawing = understand(sketches, model)
    progress("Predicting 12 views")
    network = network_for(model)
    maps = predict_maps(network, drawing)
    progress("Fusing the views")
    points = fuse(maps)
    progress("Meshing")
    mesh = mesh_points(points)
    if snap:
        progress("Snapping to the contours")
        mesh = snap_mesh(mesh, drawing.outlines())
    return Reconstruction(
        drawing.centre + drawing.scale * mesh.vertices, mesh.faces, drawing.notes, network.device.type
    )
