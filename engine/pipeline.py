"""The method, from a prepared drawing to a mesh."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from .data import FUSING, MESHING, PREDICTING, SNAPPING, Mesh, Reconstruction
from .fusion import fuse
from .network.model import BUNDLED_WEIGHTS, Network, best_device, load_network
from .network.predict import predict_maps, predict_points, predict_silhouettes
from .poisson import OCTREE_DEPTH, mesh_points
from .sketches.drawing import Drawing
from .sketches.holes import open_holes
from .snapping import snap as snap_mesh
from .symmetry import mirrored

Progress = Callable[[str], None]


def network_for(model: Path | None) -> Network:
    """The network in the file `model`, or the bundled one, on the best device. Loaded once."""
    path = model or BUNDLED_WEIGHTS
    return _load(path, path.stat().st_mtime_ns if path.is_file() else 0)


@lru_cache(maxsize=1)
def _load(path: Path, _changed: int) -> Network:
    return load_network(path).to(best_device())


def find_holes(drawing: Drawing, network: Network) -> Drawing:
    """`drawing` with the enclosed areas that are holes opened."""
    return open_holes(drawing, predict_silhouettes(network, drawing))


def run(
    drawing: Drawing, snap: bool = True, model: Path | None = None, progress: Progress = lambda _: None
) -> Reconstruction:
    """The mesh, in the sketches' plane coordinates if they have any and otherwise in shape units."""
    progress(PREDICTING)
    network = network_for(model)
    drawing = find_holes(drawing, network)
    maps = predict_maps(network, drawing)
    progress(FUSING)
    points = fuse(maps)
    progress(MESHING)
    mesh = mesh_points(points)
    if snap:
        progress(SNAPPING)
        mesh = snap_mesh(mesh, drawing.outlines())
    return _placed(mesh, drawing, network)


def preview(drawing: Drawing, model: Path | None = None) -> Reconstruction:
    """A quick, coarse mesh of the network's field alone."""
    network = network_for(model)
    points = predict_points(network, find_holes(drawing, network))
    return _placed(mesh_points(points, OCTREE_DEPTH - 1), drawing, network)


def _placed(mesh: Mesh, drawing: Drawing, network: Network) -> Reconstruction:
    mesh = mirrored(mesh) if drawing.symmetric else mesh
    vertices = drawing.centre + drawing.scale * mesh.vertices
    return Reconstruction(vertices, mesh.faces, drawing.notes, network.device.type)
