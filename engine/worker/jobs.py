"""What Blender can ask of the worker. Loading an image needs no torch, so it does not wait for it."""

import contextlib
import io
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ..data import Options, Progress, SheetView, Sketch
from ..frame import Array
from ..sketches import raster
from ..sketches.drawing import prepare
from ..sketches.images import naming, read_image
from ..sketches.sheets import split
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


_WITHOUT_NETWORK: dict[str, Callable[..., Any]] = {job.__name__: job for job in (warm_up, decode, lay_out, split_sheet)}


def run(job: str, **arguments: Any) -> Any:
    """Call the `job` of this module or of `network_jobs`. Its sketches are read while torch may still be loading."""
    if job in _WITHOUT_NETWORK:
        return _WITHOUT_NETWORK[job](**arguments)
    _wanted.set()
    drawing = cached_drawing(arguments.pop("sketches"))
    with _warming:
        from . import network_jobs
    return getattr(network_jobs, job)(drawing=drawing, **arguments)
