"""Remember the last figures, so that a stroke in one view does not have the others read again."""

import hashlib
import threading

import numpy as np

from ..data import Sketch
from ..sketches.figure import Figure
from ..sketches.reading import read_figure

KEPT = 6
_figures: dict[bytes, Figure] = {}
_lock = threading.Lock()


def cached_figure(view: str, sketch: Sketch) -> Figure:
    """`read_figure`, for a sketch that holds its image rather than a path."""
    digest = hashlib.sha1(np.array([len(stroke) for stroke in sketch.strokes]).tobytes())
    for part in (sketch.image, sketch.placement, np.concatenate(sketch.strokes) if sketch.strokes else None):
        if isinstance(part, np.ndarray):
            part = repr(part.shape).encode() + part.tobytes()
        digest.update(b"|" + (part if isinstance(part, bytes) else b""))
    with _lock:
        figure = _figures.pop(digest.digest(), None)
    figure = figure or read_figure(view, sketch)
    with _lock:
        _figures[digest.digest()] = figure
        if len(_figures) > KEPT:
            del _figures[next(iter(_figures))]
    return figure
