"""Notice that a drawing is symmetric, and make its mesh mirror exactly across X = 0."""

import numpy as np
from scipy.spatial import KDTree

from .data import Mesh
from .frame import CANVAS_PITCH, CANVAS_PX, Array
from .solid import CRUMB, outer_parts
from .topology import only_faces

#: Vertices keep this far from the cut, in shape units, so that it makes no slivers.
CLEARANCE = 0.002
#: A view is symmetric if its outline strays no further than this from its mirror image, in shape units, and no
#: more than this share of its ink, summed over tiles, differs.
SYMMETRIC_OUTLINE, SYMMETRIC_INK, TILES = 0.025, 0.25, 16


def twins(points: Array, others: Array, reach: float, mirror_x: float = 0) -> Array:
    """For each of the `points`, which of the `others` is within `reach` of its mirror image, or -1."""
    images = points * (-1, 1, 1) + (2 * mirror_x, 0, 0)
    gaps, nearest = KDTree(others, balanced_tree=False).query(images, distance_upper_bound=reach)
    return np.where(np.isfinite(gaps), nearest, -1)


def lopsidedness(outline: Array) -> float:
    """How far an `outline` on the canvas, or the worst of several, strays from its mirror image."""
    return float(np.abs(outline - outline[..., ::-1])[np.abs(outline) < CANVAS_PITCH].max(initial=0))


def is_symmetric(ink: Array, outline: Array) -> bool:
    """Whether nothing in the front and top views of a canvas, each (3, n, n), tells left from right."""
    ink = ink[::2].reshape(2, TILES, CANVAS_PX // TILES, TILES, -1).sum(axis=(2, 4))
    stray = lopsidedness(outline[::2])
    return bool(stray <= SYMMETRIC_OUTLINE and np.abs(ink - ink[..., ::-1]).sum() <= SYMMETRIC_INK * ink.sum())


def mirrored(mesh: Mesh, crumb: float = CRUMB) -> Mesh:
    """The right half of a closed `mesh` and its mirror image, welded along the cut."""
    right = mesh.vertices[:, 0] >= 0
    vertices = mesh.vertices.copy()
    vertices[:, 0] = np.where(right, 1, -1) * np.maximum(np.abs(vertices[:, 0]), CLEARANCE)
    corners = right[mesh.faces.T].sum(axis=0)
    cut = mesh.faces[corners % 3 > 0]
    # Turn each cut face so that its first corner is alone on its side.
    alone = (right[cut] == (right[cut].sum(axis=1, keepdims=True) == 1)).argmax(axis=1)
    a, b, c = np.take_along_axis(cut, (alone[:, None] + np.arange(3)) % 3, axis=1).T
    edges, edge = np.unique(
        np.sort(np.column_stack([np.tile(a, 2), np.concatenate([b, c])])), axis=0, return_inverse=True
    )
    start, end = vertices[edges[:, 0]], vertices[edges[:, 1]]
    seam = (start + (end - start) * (start[:, :1] / (start - end)[:, :1])) * (0, 1, 1)
    ab, ac = len(vertices) + edge.reshape(2, -1)
    tips = right[a]
    pieces = [
        np.column_stack(piece)[kept] for piece, kept in (((a, ab, ac), tips), ((ab, b, c), ~tips), ((ab, c, ac), ~tips))
    ]
    faces = np.vstack([mesh.faces[corners == 3], *pieces])
    # A dent that opened to the left of the cut is now an inner shell.
    half = only_faces(Mesh(np.vstack([vertices, seam]), faces), np.ones(len(faces), bool))
    return outer_parts(doubled(half), crumb)


def right_half(mesh: Mesh) -> Mesh:
    """Of a `mesh` with a seam where X is 0, the half that `doubled` takes."""
    return only_faces(mesh, mesh.vertices[mesh.faces, 0].sum(axis=1) > 0)


def doubled(half: Mesh) -> Mesh:
    """A right `half` and its mirror image, welded where X is 0. Quads keep their first corner, and so their split."""
    off_seam = half.vertices[:, 0] > 0
    twin = np.where(off_seam, len(off_seam) + np.cumsum(off_seam) - 1, np.arange(len(off_seam)))
    return Mesh(
        np.vstack([half.vertices, half.vertices[off_seam] * (-1, 1, 1)]),
        np.vstack([half.faces, twin[np.roll(half.faces[:, ::-1], half.faces.shape[1] - 3, axis=1)]]),
    )
