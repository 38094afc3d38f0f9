"""Points in space, labelled with their signed distance to a mesh's outer surface and its normal there."""

import numpy as np
from scipy.spatial import KDTree

from ..engine.data import Points, unit
from ..engine.frame import CAMERAS, CANVAS_PX, CANVAS_RADIUS, VIEW_AXES, VIEWS, Array
from .rays import Caster

#: Points per shape: near the surface, inside the visual hull of two views, and anywhere.
NEAR, IN_HULL, ANYWHERE = 4608, 2816, 768
POINTS = NEAR + IN_HULL + ANYWHERE
RAYS_PER_CAMERA = 1800
#: Parts thinner than THIN are thickened by PADDING on each side, or the network would learn to drop them.
THIN, PADDING = 0.02, 0.009


def _outer_surface(caster: Caster, rng: np.random.Generator) -> Points:
    positions, normals = [], []
    for camera in CAMERAS:
        seen = caster.mesh.vertices @ camera[:2].T
        across = rng.uniform(seen.min(axis=0), seen.max(axis=0), (RAYS_PER_CAMERA, 2))
        hit, depth, normal = caster.look(camera, across)
        positions.append(np.column_stack([across, depth])[hit] @ camera)
        normals.append(normal[hit] @ camera)
    position, normal = np.concatenate(positions), np.concatenate(normals)
    outer = ~caster.inside(position + 0.004 * normal)
    return Points(position[outer], normal[outer])


def _in_hull(outlines: Array, box: Array, rng: np.random.Generator) -> Array:
    """Points where the sketches leave it open whether there is material."""
    points = rng.uniform(-box - 0.03, box + 0.03, (12 * IN_HULL, 3))
    pixels = ((points / CANVAS_RADIUS + 1) * CANVAS_PX / 2).astype(int)
    front, side, top = (
        outline[pixels[:, VIEW_AXES[view][1]], pixels[:, VIEW_AXES[view][0]]] < 0.02
        for view, outline in zip(VIEWS, outlines, strict=True)
    )
    odds = 1e-3 + (front & side) + 0.4 * (top & (front | side))
    return points[rng.choice(len(points), IN_HULL, p=odds / odds.sum())] + rng.normal(0, 0.005, (IN_HULL, 3))


def label_points(caster: Caster, filled_outlines: Array, rng: np.random.Generator) -> Array:
    """(POINTS, 7) rows of position, signed distance and normal, shuffled."""
    surface = _outer_surface(caster, rng)
    box = np.abs(caster.mesh.vertices).max(axis=0)
    spread = rng.choice([0.01, 0.025, 0.07], (NEAR, 1), p=[0.4, 0.35, 0.25])
    near = rng.choice(surface.positions, NEAR) + spread * rng.normal(size=(NEAR, 3))
    reach = np.where(rng.random((ANYWHERE, 1)) < 0.5, CANVAS_RADIUS, box + 0.1)
    points = np.concatenate([near, _in_hull(filled_outlines, box, rng), rng.uniform(-reach, reach)])
    points = rng.permutation(points.clip(-CANVAS_RADIUS, CANVAS_RADIUS))

    tree = KDTree(surface.positions, balanced_tree=False, compact_nodes=False)
    gap, nearest = tree.query(points, eps=0.3)
    foot, normal = surface.positions[nearest], surface.normals[nearest]
    # The samples are sparse: within their spacing, the distance to the tangent plane is the better one.
    spacing = 1.5 * np.median(tree.query(surface.positions[::50], k=4)[0][:, 3])
    height = np.abs(((points - foot) * normal).sum(axis=1))
    beside = np.maximum(np.sqrt(np.maximum(gap**2 - height**2, 0)) - spacing, 0)
    distance = np.hypot(height, beside) * np.where(caster.inside(points), -1, 1)

    close = np.flatnonzero(gap < 0.06)
    thin = np.zeros(len(close), bool)
    for _ in range(2):
        away = unit(0.5 * unit(rng.normal(size=(len(close), 3))) - normal[close])
        thin |= ~caster.blocked(foot[close] - THIN * normal[close], away)
    padded = close[thin & (distance[close] > 0)]
    distance[padded] = (height[padded] + gap[padded]) / 2
    distance[close[thin]] -= PADDING
    # On a sheet the nearest sample may belong to the other side.
    behind = (distance > -PADDING) & (((points - foot) * normal).sum(axis=1) < 0)
    normal[close[thin & behind[close]]] *= -1
    return np.column_stack([points, distance, normal])
