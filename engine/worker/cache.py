"""Remember the last figures and the last drawing, so that nothing is read again that has not changed."""

import hashlib
import threading

import numpy as np

from ..data import Sketch
from ..sketches.drawing import Drawing, prepare
from ..sketches.figure import Figure
from ..sketches.reading import read_figure

KEPT = 6
_figures: dict[bytes, Figure] = {}
_drawings: dict[str, Drawing] = {}
_lock = threading.Lock()


def _digest(sketch: Sketch) -> bytes:
    """Of all that goes into the figure."""
    digest = hashlib.sha1(np.array([len(stroke) for stroke in sketch.strokes]).tobytes())
    for part in (sketch.image, sketch.placement, np.concatenate(sketch.strokes) if sketch.strokes else None):
        if isinstance(part, np.ndarray):
            part = repr(part.shape).encode() + part.tobytes()
        digest.update(b"|" + (part if isinstance(part, bytes) else b""))
    return digest.digest()


def cached_figure(view: str, sketch: Sketch, digest: bytes | None = None) -> Figure:
    """`read_figure`, for a sketch that holds its image rather than a path."""
    digest = digest or _digest(sketch)
    with _lock:
        figure = _figures.pop(digest, None)
    figure = figure or read_figure(view, sketch)
    with _lock:
        _figures[digest] = figure
        if len(_figures) > KEPT:
            del _figures[next(iter(_figures))]
    return figure


def cached_drawing(sketches: dict[str, Sketch]) -> Drawing:
    """`prepare`, for such sketches. The same ones give the very same drawing, by which later stages know it again."""
    digests = {view: _digest(sketch) for view, sketch in sketches.items()}
    key = repr([(view, digests[view], sketch.marks, sketch.turn) for view, sketch in sketches.items()])
    if key not in _drawings:
        _drawings.clear()
        _drawings[key] = prepare(sketches, lambda view, sketch: cached_figure(view, sketch, digests[view]))
    return _drawings[key]
