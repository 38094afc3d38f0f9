"""What Blender can ask of the worker. Loading an image needs no torch, so it does not wait for it."""

import contextlib
import importlib
import io
import threading
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import numpy as np

from ..data import Mesh, OrthosketchError, Reconstruction, SheetView, Sketch, SnapOptions, Survey
from ..frame import Array
from ..sketches import raster
from ..sketches.drawing import Drawing, prepare
from ..sketches.images import naming, read_image
from ..sketches.reading import read_figure
from ..sketches.sheets import split
from ..snapping.refine import refine

Progress = Callable[[str], None]
Sketches = dict[str, Sketch]
_loading = threading.Lock()


def _pipeline() -> ModuleType:
    with _loading:
        return importlib.import_module("..pipeline", __package__)


def warm_up(progress: Progress, model: Path | None) -> None:
    """Load torch and the network in the background. The first job that needs them reports any failure."""

    def load() -> None:
        with contextlib.suppress(ImportError, OrthosketchError):
            _pipeline().network_for(model)

    threading.Thread(target=load, daemon=True).start()


def reconstruct(progress: Progress, model: Path | None, sketches: Sketches, snap: bool) -> Reconstruction:
    drawing = prepare(sketches)
    return _pipeline().run(drawing, snap, model, progress)


def preview(progress: Progress, model: Path | None, sketches: Sketches) -> Reconstruction:
    drawing = prepare(sketches)
    return _pipeline().preview(drawing, model)


def _with_holes(sketches: Sketches, model: Path | None) -> Drawing:
    drawing = prepare(sketches)
    return _pipeline().find_holes(drawing, _pipeline().network_for(model))


def survey(progress: Progress, model: Path | None, sketches: Sketches) -> tuple[dict[str, Survey], tuple[str, ...]]:
    """How each view is read, and the notes that a reconstruction would come with."""
    drawing = _with_holes(sketches, model)
    surveys = {}
    for view, figure in drawing.figures.items():
        placement = figure.to_source @ raster.affine(np.array(figure.filled.shape[::-1], float), 0)
        box = raster.apply(figure.to_source, figure.box)
        surveys[view] = Survey(figure.page.ink, figure.distance < 0, placement[:2], box)
    return surveys, drawing.notes


def decode(progress: Progress, model: Path | None, view: str, source: Path | Array, name: str) -> bytes:
    """A usable sketch as an upright PNG that Blender can show."""
    with naming(f"{view} sketch", name):
        image = read_image(source)
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=1)
    read_figure(view, Sketch(file.getvalue(), name=name))
    return file.getvalue()


def lay_out(progress: Progress, model: Path | None, sketches: Sketches) -> tuple[dict[str, Array], tuple[str, ...]]:
    """For each image with no placement, the one that puts it where the mesh will land; and notes on the fit."""
    drawing = prepare(sketches)
    placements = {}
    for view in (view for view, s in sketches.items() if s.image is not None and s.placement is None):
        figure = drawing.figures[view]
        from_unit_square = np.linalg.inv(figure.to_source) @ raster.affine(np.array(figure.paper_px, float), 0)
        placements[view] = (drawing.to_plane(view) @ from_unit_square)[:2]
    return placements, drawing.notes


def split_sheet(progress: Progress, model: Path | None, source: Path) -> list[SheetView]:
    return split(source)


def snap(
    progress: Progress, model: Path | None, sketches: Sketches, mesh: Mesh, options: SnapOptions
) -> Reconstruction:
    """`mesh`, in plane coordinates, pulled onto the sketches."""
    return refine(mesh, _with_holes(sketches, model), options)
