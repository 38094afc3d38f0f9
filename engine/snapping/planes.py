"""Make a snapped mesh's flat faces flat again, on the outlines that they meet. Lengths are in shape units.

Snapping follows every wobble of a line. Whether a wobble is meant shows in the drawing's other straight lines: beside
ruled ones it is, and the face stays as it was snapped.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ..data import Mesh, Outline
from ..flattening import Face
from ..frame import Array
from ..sharpening import sharpen
from ..topology import Wiring
from .handles import Handles, all_handles, joined

#: A handle belongs to a face if it pulls at this cosine to its normal, and ends this near to its plane and to the face.
SQUARELY, REACH, NEAR_FACE = 0.95, 0.02, 0.055
#: Less outline than the first figure does not move a face, and less than the second tells nothing about the hand.
SHORT, LONG = 0.03, 0.85
#: The weight of a face's own vertices against its outlines'.
INERTIA = 0.1
#: An outline may always stray this far from its face, as a root mean square ...
RULED = 0.0015
#: ... and this many times as far as the straightest long one does, if there are so many.
LEEWAY, WITNESSES = 4, 3
#: An edge's vertices move at most so many edge lengths on average. A wider bevel was drawn.
EDGE_MOVE = 0.4


class Fit(NamedTuple):
    """A face, moved onto its outlines."""

    face: Face
    length: float  #: of those outlines
    misfit: float  #: how far they stray from it


def _fitted(face: Face, vertices: Array, handles: Handles, goals: Array) -> Fit:
    points, normal = vertices[face.members], face.plane[:3]
    heights = goals @ normal - face.plane[3]
    own = np.flatnonzero((handles.directions @ normal > SQUARELY) & (np.abs(heights) < REACH))
    if len(own):
        own = own[KDTree(points, balanced_tree=False).query(goals[own], distance_upper_bound=NEAR_FACE)[0] < np.inf]
    if (length := float(handles.weights[own].sum())) < SHORT:
        return Fit(face, length, 0)
    centre, across = points.mean(axis=0), np.linalg.svd(normal[None])[2][1:]
    held, pulled = (np.insert((part - centre) @ across.T, 2, 1, axis=1) for part in (points, goals[own]))
    weights, heights = handles.weights[own] / length, heights[own]
    system = INERTIA * held.T @ held / len(held) + (pulled.T * weights) @ pulled
    rise = np.linalg.lstsq(system, pulled.T @ (weights * heights), rcond=None)[0]
    slope = rise[:2] @ across
    plane = np.append(normal - slope, face.plane[3] + rise[2] - slope @ centre) / np.linalg.norm(normal - slope)
    return Fit(Face(face.members, plane), length, float(np.sqrt(weights @ (pulled @ rise - heights) ** 2)))


def _drawn_flat(mesh: Mesh, wiring: Wiring, outlines: list[Outline], faces: list[Face]) -> list[Face]:
    if not faces:
        return []
    handles = joined(all_handles(mesh, wiring, outlines, REACH))
    goals = mesh.vertices[handles.vertices] + handles.directions * handles.offsets[:, None]
    fits = [_fitted(face, mesh.vertices, handles, goals) for face in faces]
    wobbles = [fit.misfit for fit in fits if fit.length > LONG]
    allowed = max(RULED, LEEWAY * min(wobbles)) if len(wobbles) >= WITNESSES else RULED
    return [fit.face for fit in fits if fit.misfit <= allowed or any(outline.trembles for outline in outlines)]


def keep_flat(mesh: Mesh, wiring: Wiring, outlines: list[Outline]) -> Mesh:
    """`mesh` with only its positions changed."""
    return sharpen(mesh, wiring, partial(_drawn_flat, mesh, wiring, outlines), EDGE_MOVE)
