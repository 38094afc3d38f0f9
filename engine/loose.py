"""Decide what becomes of a mesh's loose parts: each is tied on, left apart or dropped.

A part that was drawn apart stays apart, since no tie may leave the outlines. Lengths are in shape units.
"""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from .data import Mesh
from .frame import CANVAS_PITCH, CANVAS_PX, CANVAS_RADIUS, VIEW_AXES, Array
from .isosurface import isosurface
from .sketches import raster
from .solid import CRUMB
from .symmetry import twins
from .topology import only_faces, vertex_normals, vertex_parts

#: A part is needed if it has this share of all vertices, or if a view shows this share of its own beside the rest.
LARGE, SHOWING = 0.05, 0.1
#: A crumb with more than this share of the area is tied on if it is needed: a tap or an aerial comes in such pieces.
SPECK = 0.0001
#: A crumb that cannot be tied on stays if it is the first on a separate outline with room for a ball of this radius.
ISLAND = 0.02
#: The longest tie to a part that is needed, and to one that is not.
LONGEST_TIE, LONGEST_SPARE_TIE = 0.25, 0.05
#: A tie starts this many cells under the surface, and is this many cells in radius.
ROOT, TIE_RADIUS = 0.5, 1.0
_ALONG = np.linspace(0, 1, int(LONGEST_TIE / CANVAS_PITCH) + 2)[:, None, None]


def _pixels(points: Array) -> tuple[Array, Array, Array]:
    """An index that reads three canvases at `points` (..., 3), giving (..., 3)."""
    at = ((points + CANVAS_RADIUS) / CANVAS_PITCH).astype(int).clip(0, CANVAS_PX - 1)
    right, up = np.array(list(VIEW_AXES.values())).T
    return np.arange(3), at[..., up], at[..., right]


def _cover(points: Array, pitch: float) -> Array:
    """The pixels of the three canvases that a surface with a vertex every `pitch` hides."""
    marked = np.zeros((3, CANVAS_PX, CANVAS_PX), bool)
    marked[_pixels(points)] = True
    return np.stack([raster.grow(view, round(pitch / CANVAS_PITCH)) for view in marked])


def _drawn_apart(point: Array, outlines: Array, hidden: Array) -> bool:
    """Whether in any view `point` lies in a separate, roomy outline, none of which is `hidden` yet."""
    islands, _ = ndimage.label(outlines < CANVAS_PITCH, np.pad(np.ones((1, 3, 3)), ((1, 1), (0, 0), (0, 0))))
    islands *= raster.meeting(islands, outlines < -ISLAND)
    return bool(np.setdiff1d(islands[_pixels(point)], islands[hidden]).any())


def _mirrors(points: Array, others: Array, pitch: float) -> bool:
    """Whether most `points` have their mirror image among the `others`, as one leg of a pair does."""
    return bool((twins(points, others, 2 * pitch) >= 0).mean() > 0.5)


def _shortest_tie(starts: Array, ends: Array, outlines: Array, longest: float) -> Array:
    """(0 or 1, 2, 3) the shortest of the lines from `starts` to `ends` that keeps within the `outlines`."""
    lengths = np.linalg.norm(ends - starts, axis=1)
    order = np.argsort(lengths)[: np.count_nonzero(lengths < longest)]
    beyond = outlines[_pixels(starts[order] + _ALONG * (ends - starts)[order])].max(axis=(0, 2))
    # A drawn strut may be so thin that no pixel's centre lies inside it.
    return np.stack([starts, ends], axis=1)[order[beyond < CANVAS_PITCH / 2][:1]]


def _sort_out(mesh: Mesh, outlines: Array, pitch: float, tying: bool = True) -> tuple[Mesh, Array]:
    """`mesh` less the loose parts that nothing drawn calls for, and the ties (k, 2, 3) that would hold the rest."""
    part, ties = vertex_parts(mesh), [np.zeros((0, 2, 3))]
    if not part.any():
        return mesh, ties[0]
    roots, drawn = mesh.vertices - ROOT * pitch * vertex_normals(mesh), outlines.max(axis=(1, 2)) > 0
    newest = body = part == np.bincount(part).argmax()
    kept, waiting, hidden = newest.copy(), ~newest, _cover(roots[newest], pitch)
    gaps, nearest = np.full(len(roots), np.inf), np.zeros_like(roots)
    # The kept parts grow by the nearest other one, so a chain of pieces is tied link by link.
    while waiting.any():
        if newest.any():
            gap, index = KDTree(roots[newest], balanced_tree=False).query(roots[waiting], eps=0.1)
            closer = gap < gaps[waiting]
            changed = np.flatnonzero(waiting)[closer]
            gaps[changed], nearest[changed] = gap[closer], roots[newest][index[closer]]
        members = part == part[waiting][gaps[waiting].argmin()]
        showing = (~hidden[_pixels(roots[members])]).mean(axis=0)[drawn].max()
        needed, crumb = members.mean() > LARGE or showing > SHOWING, members.mean() < CRUMB
        # Two of four legs are enough for the silhouettes.
        needed = needed or (not crumb and _mirrors(roots[members], roots[kept & ~body], pitch))
        longest = LONGEST_TIE if needed else LONGEST_SPARE_TIE * (not crumb)
        ties.append(_shortest_tie(roots[members], nearest[members], outlines, longest * tying))
        tied, middle = len(ties[-1]) > 0, roots[members].mean(axis=0)
        newest = members & (tied or (needed and (not crumb or _drawn_apart(middle, outlines, hidden))))
        kept, waiting = kept | newest, waiting & ~members
        if newest.any():
            hidden |= _cover(roots[newest], pitch)
    return only_faces(mesh, kept[mesh.faces[:, 0]]), np.concatenate(ties)


def _add_rod(level: Array, start: Array, end: Array) -> None:
    """Make `level` [z, y, x] solid round a tie, whose ends are given in cells."""
    low = np.floor(np.minimum(start, end) - TIE_RADIUS - 1).astype(int).clip(1)
    high = np.minimum(np.ceil(np.maximum(start, end) + TIE_RADIUS + 2).astype(int), np.array(level.shape[::-1]) - 1)
    box = tuple(map(slice, low[::-1], high[::-1]))
    offsets, way = np.moveaxis(np.mgrid[box][::-1], 0, -1) - start, end - start
    along = (offsets @ way / (way @ way + 1e-9)).clip(0, 1)
    level[box] = np.minimum(level[box], (np.linalg.norm(offsets - along[..., None] * way, axis=-1) - TIE_RADIUS) / 2)


def tied_isosurface(level: Array, origin: Array, pitch: float, outlines: Array) -> Mesh:
    """`isosurface`, in as few parts as the `outlines` of a drawing's canvas allow. Changes `level`."""
    mesh, ties = _sort_out(isosurface(level, origin, pitch, SPECK), outlines, pitch)
    for start, end in (ties - origin) / pitch:
        _add_rod(level, start, end)
    return _sort_out(isosurface(level, origin, pitch, SPECK), outlines, pitch, tying=False)[0] if len(ties) else mesh
