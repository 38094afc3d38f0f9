"""Make a snapped mesh's flat faces flat again, on the outlines that they meet. Lengths are in shape units.

Snapping follows every wobble of a line. Whether a wobble is meant shows in the drawing's other straight lines: beside
ruled ones it is, and the face stays as it was snapped.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ..data import Mesh, Outline, unit
from ..flattening import Face, flattened
from ..frame import Array
from ..topology import Wiring
from .handles import Handles, all_handles, joined
from .squaring import squared

#: A handle belongs to a face if it pulls at this cosine to its normal, and ends this near to its plane and to the face.
SQUARELY, REACH, NEAR_FACE = 0.95, 0.02, 0.055
#: Less outline than the first figure does not move a face, and less than the second tells nothing about the hand.
SHORT, LONG = 0.03, 0.85
#: The weight of a face's own vertices against its outlines'.
INERTIA = 0.1
#: A face that is tilted by less than this, in radians, is made level or upright unless that fits so many times worse.
SLIGHT_TILT, LEVEL_FAVOURED = 0.02, 2.0
#: An outline may always stray this far from its face, as a root mean square ...
RULED = 0.0015
#: ... and this many times as far as the straightest long one does, if there are so many.
LEEWAY, WITNESSES = 4, 3
#: This share counts of how far a face has to move, since its bumps have kept it short of the outline.
SHIFT_SHARE = 0.75


class Fit(NamedTuple):
    """A face, moved onto its outlines."""

    face: Face
    length: float  #: of those outlines
    misfit: float  #: how far they stray from it, or its own vertices do


def _plane_through(points: Array, weights: Array, normal: Array) -> tuple[Array, float]:
    """The plane with this `normal` that is nearest to `points`, and how far they stray from it."""
    heights = points @ normal
    offset = np.average(heights, weights=weights)
    return np.append(normal, offset), float(np.sqrt(np.average((heights - offset) ** 2, weights=weights)))


def _fitted(face: Face, vertices: Array, handles: Handles, goals: Array) -> Fit:
    points, normal = vertices[face.members], face.plane[:3]
    own = np.flatnonzero((handles.directions @ normal > SQUARELY) & (np.abs(goals @ normal - face.plane[3]) < REACH))
    if len(own):
        own = own[KDTree(points, balanced_tree=False).query(goals[own], distance_upper_bound=NEAR_FACE)[0] < np.inf]
    length = float(handles.weights[own].sum())
    drawn = length > SHORT
    goals, weights = (goals[own], handles.weights[own]) if drawn else (points, np.ones(len(points)))
    spread = np.cov(goals.T, aweights=weights, bias=True) + INERTIA * np.cov(points.T, bias=True)
    # The least squares of the heights along the old normal. Those of the distances could turn a narrow face on edge.
    tilted = unit(np.linalg.solve(spread + 1e-12 * np.eye(3), normal))
    plane, misfit = _plane_through(goals, weights, tilted)
    level, worse = _plane_through(goals, weights, unit(tilted * (np.abs(tilted) > SLIGHT_TILT)))
    plane = level if worse < max(LEVEL_FAVOURED * misfit, RULED / 2) else plane
    # A ledge that alone reaches the outline must not take the whole wall with it.
    shift = float(np.sqrt(np.mean((points @ plane[:3] - plane[3]) ** 2)))
    return Fit(Face(face.members, plane), length, max(misfit, SHIFT_SHARE * shift) * drawn)


def _drawn_flat(mesh: Mesh, wiring: Wiring, outlines: list[Outline], faces: list[Face]) -> list[Face]:
    if not faces:
        return []
    handles = joined(all_handles(mesh, wiring, outlines, REACH, flush=True))
    goals = mesh.vertices[handles.vertices] + handles.directions * handles.offsets[:, None]
    fits = [_fitted(face, mesh.vertices, handles, goals) for face in faces]
    if any(outline.trembles for outline in outlines):
        return [fit.face for fit in fits]
    wobbles = [fit.misfit for fit in fits if fit.length > LONG]
    allowed = max(RULED, LEEWAY * min(wobbles)) if len(wobbles) >= WITNESSES else RULED
    return [fit.face for fit in fits if fit.misfit <= allowed]


def keep_flat(mesh: Mesh, wiring: Wiring, outlines: list[Outline]) -> Mesh:
    """`mesh` with only its positions changed."""
    surface = flattened(mesh, wiring, partial(_drawn_flat, mesh, wiring, outlines))
    return squared(surface, wiring, outlines) if surface else mesh
