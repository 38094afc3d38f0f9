"""The method, from a prepared drawing to a mesh."""

from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from .data import (
    FINISHING,
    FUSING,
    MESHING,
    PREDICTING,
    SNAPPING,
    EmptyShapeError,
    Maps,
    Mesh,
    Options,
    Progress,
    Reconstruction,
)
from .decimation import decimate
from .fusion import fuse
from .ironing import iron
from .isosurface import isosurface
from .network.devices import with_network
from .network.lining import lined_up
from .network.model import FieldNetwork, Network
from .network.predict import predict_cells, predict_coarse_grid, predict_maps
from .poisson import mesh_points
from .sharpening import sharpen
from .sketches.drawing import Drawing
from .sketches.holes import open_holes
from .snapping import snap
from .solid import crumb_beside, outer_parts
from .symmetry import mirrored
from .topology import Wiring
from .turning import turned


@lru_cache(maxsize=1)
def _interpreted(drawing: Drawing, line_up: bool, to_mirror: bool, network: Network) -> Drawing:
    """Remembered, since the panel has asked for it before a click does."""
    if line_up and isinstance(network, FieldNetwork):
        drawing = lined_up(drawing, network.matcher, to_mirror)
    return open_holes(drawing, predict_cells(network, drawing))


def interpret(drawing: Drawing, options: Options, network: Network) -> Drawing:
    """`drawing` with its views in line, and the enclosed areas that are holes opened."""
    return _interpreted(drawing, options.line_up, bool(options.symmetry), network)


def _settled(drawing: Drawing, options: Options, network: Network) -> tuple[Drawing, bool]:
    """`drawing` as the network should see it, and whether its shape is symmetric."""
    drawing = interpret(drawing, options, network)
    if options.symmetry and not drawing.symmetric:
        return drawing.mirrored(), True
    return drawing, drawing.symmetric and options.symmetry in (None, True)


@lru_cache(maxsize=1)
def _predict(drawing: Drawing, options: Options, network: Network) -> tuple[Drawing, bool, Maps]:
    """Remembered, since it is asked for ahead of a click, and a modeler tries one face budget after another."""
    drawing, symmetric = _settled(drawing, options, network)
    return drawing, symmetric, predict_maps(network, drawing, symmetric)


def predict(
    drawing: Drawing, options: Options, model: Path | None
) -> tuple[tuple[Drawing, bool, Maps], str, tuple[str, ...]]:
    """The network's part of `run`, with its device and notes."""
    return with_network(model, partial(_predict, drawing, Options(symmetry=options.symmetry, line_up=options.line_up)))


def _dressed(
    mesh: Mesh, wiring: Wiring, drawing: Drawing, options: Options, symmetric: bool, progress: Progress
) -> Mesh:
    """A raw `mesh` with smooth forms and crisp edges, snapped and mirrored if that is wanted."""
    mesh = iron(mesh, wiring, firmly=any(figure.trembles for figure in drawing.figures.values()))
    mesh, crumb = sharpen(mesh, wiring), crumb_beside(mesh)
    if options.snap:
        progress(SNAPPING)
        mesh = snap(mesh, wiring, drawing.outlines())
    progress(FINISHING)
    # A loose sheet that was very thin may have turned inside out by now. Both calls drop it.
    mesh = (mirrored if symmetric else outer_parts)(mesh, crumb)
    if not len(mesh.faces):
        raise EmptyShapeError
    return mesh


def run(
    drawing: Drawing, options: Options, model: Path | None = None, progress: Progress = lambda _: None
) -> Reconstruction:
    """The mesh, in the sketches' plane coordinates if they have any and otherwise in shape units."""
    progress(PREDICTING)
    (drawing, symmetric, maps), device, notes = predict(drawing, options, model)
    progress(FUSING)
    points = fuse(maps)
    progress(MESHING)
    mesh, wiring = mesh_points(points, drawing.canvas[1])
    if options.symmetry in (None, True) and (made := turned(mesh, drawing, options, symmetric)):
        mesh, symmetric = made
        progress(FINISHING)
    else:
        mesh = _dressed(mesh, wiring, drawing, options, symmetric, progress)
    if options.faces and mesh.faces.shape[1] == 3:
        mesh = decimate(mesh, int(options.faces), symmetric)
    result = Reconstruction(
        drawing.on_planes(mesh.vertices), mesh.faces, drawing.notes + notes, device, symmetric, maps
    )
    if options.faces and len(mesh.faces) > options.faces:
        note = f"The shape needs {len(mesh.faces)} faces to keep its parts and holes, which is over the budget."
        return replace(result, notes=(*result.notes, note))
    return result


def preview(drawing: Drawing, options: Options, model: Path | None = None) -> Reconstruction:
    """A quick, coarse mesh of the network's field alone."""

    def coarse(network: Network) -> tuple[Drawing, Mesh]:
        settled, symmetric = _settled(drawing, options, network)
        if not isinstance(network, FieldNetwork):
            return settled, mesh_points(predict_maps(network, settled).points())[0]
        grid = predict_coarse_grid(network, settled, symmetric)
        origin = grid.pitch / 2 - grid.reach().cpu().numpy()
        return settled, isosurface(grid.distance.cpu().numpy(), origin, grid.pitch)

    (drawing, mesh), device, notes = with_network(model, coarse)
    return Reconstruction(drawing.on_planes(mesh.vertices), mesh.faces, drawing.notes + notes, device)
