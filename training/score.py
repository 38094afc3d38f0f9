"""How close a result is to its reference, with no alignment or rescaling."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ..engine.data import Mesh, Points, dot
from ..engine.frame import CANVAS_RADIUS, Array
from .rays import Caster
from .records import sketch_camera

#: The F-score counts points closer than this, as a share of the reference's radius.
F_THRESHOLD = 0.02
#: The cameras reach this far, as a multiple of the reference's radius.
WINDOW = 1.1
#: About this many of a surface's points look for their nearest among all of the other's.
ASKING = 30_000
#: Volumes are compared at this many points. As in a grid with so many cells a side, the surface counts as solid.
VOLUME_POINTS, VOLUME_CELLS = 20_000, 128
SILHOUETTE_PX = 512


@dataclass(frozen=True)
class Score:
    """Lengths are shares of the reference's radius."""

    chamfer: float  #: the mean of both one-way mean distances
    f_score: float
    normal_degrees: float  #: the mean unsigned angle from a result point to its nearest reference point
    hausdorff: float  #: the greatest distance either way
    depth_error: float  #: the mean over all pixels of the 12 maps, where depth spans 2 and the background is farthest
    volumetric: float  #: 1 less the intersection over the union


class _Seen:
    """What the 12 cameras see of a mesh."""

    def __init__(self, caster: Caster, radius: float) -> None:
        self.caster, maps = caster, caster.maps(radius)
        self.depth = np.where(maps.foreground > 0, maps.depth / radius, -1)
        self.points = maps.points()
        self.tree = KDTree(self.points.positions, balanced_tree=False, compact_nodes=False)
        stride = max(len(self.points.positions) // ASKING, 1)
        self.asking = Points(self.points.positions[::stride], self.points.normals[::stride])

    def solid(self, points: Array, skin: float) -> Array:
        return self.caster.inside(points) | (self.tree.query(points, distance_upper_bound=skin)[0] < skin)


def score(result: Mesh, reference: Mesh) -> Score:
    """Compare what the 12 cameras see of each mesh, so that inner faces do not count."""
    truth = Caster(reference)
    ours, theirs = (_Seen(caster, WINDOW * truth.radius) for caster in (Caster(result), truth))
    there, nearest = theirs.tree.query(ours.asking.positions)
    back, _ = ours.tree.query(theirs.asking.positions)
    precision, recall = (float(np.mean(gaps < F_THRESHOLD * truth.radius)) for gaps in (there, back))
    cosines = np.abs(dot(ours.asking.normals, theirs.points.normals[nearest])).clip(0, 1)
    skin, both = WINDOW * truth.radius / VOLUME_CELLS, np.vstack([result.vertices, reference.vertices])
    probes = np.random.default_rng(0).uniform(both.min(axis=0) - skin, both.max(axis=0) + skin, (VOLUME_POINTS, 3))
    one, other = ours.solid(probes, skin), theirs.solid(probes, skin)
    return Score(
        float(there.mean() + back.mean()) / 2 / truth.radius,
        2 * precision * recall / max(precision + recall, 1e-9),
        float(np.degrees(np.arccos(cosines)).mean()),
        float(max(there.max(), back.max())) / truth.radius,
        float(np.abs(ours.depth - theirs.depth).mean()),
        1 - float((one & other).sum() / max((one | other).sum(), 1)),
    )


def silhouette_gap(result: Mesh, reference: Mesh, views: tuple[str, ...]) -> float:
    """The mean distance between the edges of two meshes' silhouettes, holes included, both ways, in pixels."""
    casters, gaps = (Caster(result), Caster(reference)), []
    for view in views:
        solids = (caster.picture(sketch_camera(view, 1), SILHOUETTE_PX, CANVAS_RADIUS)[0] for caster in casters)
        ours, theirs = (np.argwhere(solid & ~ndimage.binary_erosion(solid)) for solid in solids)
        if len(ours) and len(theirs):
            gaps += [KDTree(b).query(a)[0].mean() for a, b in ((ours, theirs), (theirs, ours))]
    return float(np.mean(gaps)) if gaps else np.nan
