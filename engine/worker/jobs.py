"""What Blender can ask of the worker. Loading an image needs no torch, so it does not wait for it."""

import contextlib
import io
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..data import Mesh, Options, OrthosketchError, Progress, Reconstruction, SheetView, Sketch, SnapOptions, Survey
from ..frame import Array
from ..quads import finish_quads
from ..sketches import raster
from ..sketches.drawing import Drawing, prepare
from ..sketches.images import naming, read_image
from ..sketches.sheets import split
from ..snapping.refine import refine
from .cache import cached_drawing, cached_figure

Sketches = dict[str, Sketch]
#: Held while torch loads and the first run fills its caches.
_warming = threading.Lock()
_wanted = threading.Event()


def warm_up(progress: Progress, model: Path | None) -> None:
    """Load torch and the network in the background. The first job that needs them reports any failure."""

    def load() -> None:
        with _warming, contextlib.suppress(Exception):
            from .. import pipeline

            if not _wanted.is_set():
                ring = Sketch(strokes=(np.exp(1j * np.linspace(0, 7, 60)).view(float).reshape(-1, 2) * (1, 0.3),))
                pipeline.run(prepare({"front": ring, "side": ring}), Options(), model)

    threading.Thread(target=load, daemon=True).start()


def _drawing(sketches: Sketches) -> Drawing:
    """The prepared sketches, once the network is free."""
    _wanted.set()
    drawing = cached_drawing(sketches)
    with _warming:
        return drawing


def reconstruct(progress: Progress, model: Path | None, sketches: Sketches, options: Options) -> Reconstruction:
    drawing = _drawing(sketches)
    from .. import pipeline

    return replace(pipeline.run(drawing, options, model, progress), maps=None)


def foresee(progress: Progress, model: Path | None, sketches: Sketches, options: Options) -> None:
    """Run the network ahead of a click, which reports any failure."""
    with contextlib.suppress(OrthosketchError):
        drawing = _drawing(sketches)
        from .. import pipeline

        pipeline.predict(drawing, options, model)


def preview(progress: Progress, model: Path | None, sketches: Sketches, options: Options) -> Reconstruction:
    drawing = _drawing(sketches)
    from .. import pipeline

    return pipeline.preview(drawing, options, model)


def _interpreted(sketches: Sketches, options: Options, model: Path | None) -> tuple[Drawing, str, tuple[str, ...]]:
    drawing = _drawing(sketches)
    from .. import pipeline

    return pipeline.with_network(model, lambda network: pipeline.interpret(drawing, options, network))


def survey(
    progress: Progress, model: Path | None, sketches: Sketches, options: Options
) -> tuple[dict[str, Survey], tuple[str, ...], str]:
    """How each view is read, the notes that a reconstruction would come with, and the network's device."""
    drawing, device, notes = _interpreted(sketches, options, model)
    surveys = {}
    for view, figure in drawing.figures.items():
        placement = figure.to_source @ raster.affine(np.array(figure.filled.shape[::-1], float), 0)
        box = raster.apply(figure.to_source, figure.box)
        surveys[view] = Survey(figure.page.ink, figure.distance < 0, placement[:2], box)
    return surveys, drawing.notes + notes, device


def decode(progress: Progress, model: Path | None, view: str, source: Path | Array, name: str) -> bytes:
    """A usable sketch as an upright PNG that Blender can show."""
    with naming(f"{view} sketch", name):
        image = read_image(source)
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=1)
    cached_figure(view, Sketch(file.getvalue(), name=name))
    return file.getvalue()


def lay_out(progress: Progress, model: Path | None, sketches: Sketches) -> tuple[dict[str, Array], tuple[str, ...]]:
    """For each image with no placement, the one that puts it where the mesh will land; and notes on the fit."""
    drawing = prepare(sketches, cached_figure)
    placements = {}
    for view in (view for view, s in sketches.items() if s.image is not None and s.placement is None):
        figure = drawing.figures[view]
        from_unit_square = np.linalg.inv(figure.to_source) @ raster.affine(np.array(figure.paper_px, float), 0)
        placements[view] = (drawing.to_plane(view) @ from_unit_square)[:2]
    return placements, drawing.notes


def split_sheet(progress: Progress, model: Path | None, source: Path) -> list[SheetView]:
    return split(source)


def snap(
    progress: Progress, model: Path | None, sketches: Sketches, options: Options, mesh: Mesh, manner: SnapOptions
) -> Reconstruction:
    """`mesh`, in plane coordinates, pulled onto the sketches."""
    return refine(mesh, _interpreted(sketches, options, model)[0], manner)


def quads(
    progress: Progress, model: Path | None, sketches: Sketches, quads: Mesh, original: Reconstruction, options: Options
) -> Mesh | None:
    return finish_quads(quads, original, _interpreted(sketches, options, model)[0], options.snap)
