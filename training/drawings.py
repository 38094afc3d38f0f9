"""Line drawings as image files hold them, for evaluation, examples and tests."""

import numpy as np
from scipy import ndimage

from ..engine.data import Mesh
from ..engine.frame import Array
from .lines import Edges, draw_lines
from .rays import Caster
from .records import sketch_camera

CREASE_DEGREES = 45


def line_drawing(mesh: Mesh, view: str, size: int = 512) -> Array:
    """(size, size) bytes, black on white and top row first, of a mesh in shape units."""
    camera = sketch_camera(view, -1 if view == "front" else 1)
    contours, creases = draw_lines(Caster(mesh), Edges.of(mesh), camera, CREASE_DEGREES, size)
    ink = (2.2 * ndimage.gaussian_filter(np.maximum(contours, creases), 0.55)).clip(0, 1)
    return np.rint(255 * (1 - ink[::-1])).astype(np.uint8)
