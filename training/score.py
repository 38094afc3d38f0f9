"""How close a result is to its reference, with no alignment or rescaling."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ..engine.data import Mesh
from .rays import Caster

#: The F-score counts points closer than this, as a share of the reference's radius.
F_THRESHOLD = 0.02
#: The cameras reach this far, as a multiple of the reference's radius.
WINDOW = 1.1


@dataclass(frozen=True)
class Score:
    chamfer: float  #: the mean of both one-way mean distances, over the reference's radius
    f_score: float
    normal_degrees: float  #: the mean unsigned angle from a result point to its nearest reference point


def score(result: Mesh, reference: Mesh) -> Score:
    """Compare what the 12 cameras see of each mesh, so that inner faces do not count."""
    truth = Caster(reference)
    ours, theirs = (caster.maps(WINDOW * truth.radius).points() for caster in (Caster(result), truth))
    there, nearest = KDTree(theirs.positions, balanced_tree=False).query(ours.positions)
    back, _ = KDTree(ours.positions, balanced_tree=False).query(theirs.positions)
    precision, recall = (float(np.mean(gaps < F_THRESHOLD * truth.radius)) for gaps in (there, back))
    cosines = np.abs(np.einsum("ni,ni->n", ours.normals, theirs.normals[nearest])).clip(0, 1)
    return Score(
        float(there.mean() + back.mean()) / 2 / truth.radius,
        2 * precision * recall / max(precision + recall, 1e-9),
        float(np.degrees(np.arccos(cosines)).mean()),
    )
