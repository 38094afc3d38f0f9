"""Press a drawing's inner strokes into the surface that faces it, or raise them."""

import numpy as np
from scipy import ndimage

from ..data import Mesh
from ..frame import DEPTH_AXIS, VIEW_AXES, Array
from ..sketches import raster
from ..sketches.figure import Figure
from ..sketches.ink import LINE
from ..topology import Wiring, vertex_normals
from .silhouette import cover

#: In a figure's pixels: a crease's least half width, its full depth, and the band along the outline that has none.
HALF_WIDTH_PX, DEPTH_PX, CLEAR_PX = 6.0, 5.0, 4.0
#: A surface takes a crease if it faces the eye at a cosine above this.
FACING = 0.2
#: Whether a vertex is hidden is judged against this many slices of the mesh.
SLICES = 12
#: Which way along its depth axis each view's eye lies.
_EYE = {"front": -1, "side": 1, "top": 1}


def _seen(mesh: Mesh, pixels: Array, height: Array, chosen: Array, shape: tuple[int, ...]) -> Array:
    """For the `chosen` vertices, whether no face that lies wholly nearer to the eye covers them."""
    wiring, lowest = Wiring(mesh), height[mesh.faces.T].min(axis=0)
    step = np.ptp(height) / SLICES
    layer = ((height[chosen] - height.min()) // step).astype(int)
    seen = np.ones(len(chosen), bool)
    for number in np.unique(layer):
        column, row = pixels[chosen[layer == number]].astype(int).T
        nearer = lowest > height.min() + (number + 1.5) * step
        seen[layer == number] = ~cover(pixels, mesh.faces * nearer[:, None], wiring, shape)[row, column]
    return seen


def crease_moves(mesh: Mesh, view: str, figure: Figure, to_figure: Array, height: float) -> Array:
    """(n, 3) moves that make ridges of `height`, from -1 to 1. `to_figure` leads from the view to its pixels."""
    moves, axes = np.zeros_like(mesh.vertices), list(VIEW_AXES[view])
    inner = (figure.lines > LINE) & (figure.distance < -CLEAR_PX - figure.pen_px / 2)
    pixels, pitch = raster.apply(to_figure, mesh.vertices[:, axes]), abs(np.linalg.det(to_figure)) ** -0.5
    normals, towards = vertex_normals(mesh), _EYE[view] * np.eye(3)[DEPTH_AXIS[view]]
    if not inner.any() or not np.ptp(mesh.vertices @ towards):
        return moves
    # A crease narrower than the mesh's edges would be a row of dents.
    edge_px = np.median(np.linalg.norm(np.subtract(*mesh.vertices[mesh.faces[::5, :2].T]), axis=1)) / pitch
    width_px = max(HALF_WIDTH_PX, 2 * edge_px)
    away = raster.blur(raster.depth(~inner), 1.5)
    across = ndimage.map_coordinates(away, pixels.T[::-1] - 0.5, order=1, cval=width_px) / width_px
    near = np.flatnonzero((across < 1) & (normals @ towards > FACING))
    near = near[_seen(mesh, pixels, mesh.vertices @ towards, near, inner.shape)]
    fade = ((normals[near] @ towards - FACING) / FACING).clip(max=1)
    moves[near] = normals[near] * (height * DEPTH_PX * pitch * fade * (1 - across[near] ** 2) ** 2)[:, None]
    return moves
