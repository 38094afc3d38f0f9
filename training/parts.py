"""The parts that procedural shapes are built from."""

import numpy as np
from scipy.interpolate import CubicSpline, PchipInterpolator
from scipy.spatial.transform import Rotation

from ..engine.data import Mesh, unit
from ..engine.frame import Array

Random = np.random.Generator
AROUND = 32
_ANGLES = np.arange(AROUND) * 2 * np.pi / AROUND
CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
SQUARE = np.array([(1.0, 1), (-1, 1), (-1, -1), (1, -1)])


def join(*parts: Mesh) -> Mesh:
    """All `parts` as one mesh."""
    starts = np.cumsum([0] + [len(part.vertices) for part in parts])
    return Mesh(
        np.concatenate([part.vertices for part in parts]),
        np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=False)]),
    )


def skin(rings: Array) -> Mesh:
    """A capped tube through `rings` (rings, points, 3)."""
    index = np.arange(rings.shape[0] * rings.shape[1]).reshape(rings.shape[:2])
    index = np.vstack([np.full_like(index[0], index.size), index, np.full_like(index[0], index.size + 1)])
    turned = np.roll(index, -1, axis=1)
    lower = np.stack([index[:-1], turned[:-1], turned[1:]], axis=-1)[1:]
    upper = np.stack([index[:-1], turned[1:], index[1:]], axis=-1)[:-1]
    vertices = np.vstack([rings.reshape(-1, 3), rings[0].mean(axis=0), rings[-1].mean(axis=0)])
    return Mesh(vertices, np.concatenate([lower, upper]).reshape(-1, 3))


def uncapped(tube: Mesh) -> Mesh:
    """A `skin` without its two caps."""
    return Mesh(tube.vertices, tube.faces[(tube.faces < len(tube.vertices) - 2).all(axis=1)])


def pierced(eye: Array, outer: Array, half: Array, deep: float, along: int) -> Mesh:
    """A tile of `half` sizes with an `eye` (n, 2) through it `along` an axis. Its rim's points lie toward `outer`."""
    rim = outer / np.abs(outer).max(axis=1, keepdims=True) * half
    corners = ((eye, -deep), (rim, -deep), (rim, deep), (eye, deep), (eye, -deep))
    return uncapped(skin(np.array([np.insert(loop, along, at, axis=1) for loop, at in corners])))


def lathe(radii: Array, heights: Array, section: Array = CIRCLE) -> Mesh:
    """`section` (n, 2) scaled by each of `radii`, at each of `heights` along Z."""
    flat = radii[:, None, None] * section
    return skin(np.dstack([flat, np.broadcast_to(heights[:, None], flat.shape[:2])]))


def place(mesh: Mesh, scale: object = 1.0, at: object = 0.0, up: int = 2) -> Mesh:
    """`mesh` with its Z turned to axis `up`, then scaled and moved."""
    return Mesh(np.roll(mesh.vertices, up - 2, axis=1) * np.asarray(scale) + np.asarray(at), mesh.faces)


def ball(roundness: float = 1.0) -> Mesh:
    """The unit sphere; a `roundness` towards 0 makes it a cube with rounded edges."""
    latitude = np.linspace(-1.5, 1.5, 19)
    sphere = lathe(np.cos(latitude), np.sin(latitude))
    return Mesh(np.sign(sphere.vertices) * np.abs(sphere.vertices) ** roundness, sphere.faces)


def prism(section: Array = SQUARE, taper: float = 1.0) -> Mesh:
    """`section` extruded from Z = -1 to 1; by default a cube."""
    return lathe(np.array([1, taper]), np.array([-1.0, 1]), section)


def limb(path: object, radii: object) -> Mesh:
    """A smooth tube with round ends through the points of `path`, with `radii` spread along it."""
    knots, widths, along = np.asarray(path, float), np.asarray(radii, float), np.linspace(0, 1, 18)
    curve = CubicSpline(np.linspace(0, 1, len(knots)), knots)
    radius = PchipInterpolator(np.linspace(0, 1, len(widths)), widths)(along)
    centre, tangent = curve(along), unit(curve(along, 1))
    right = unit(np.cross(tangent, np.linalg.svd(tangent)[2][2]))
    section = CIRCLE[::2] @ np.stack([right, np.cross(tangent, right)], axis=1)
    rings = centre[:, None] + radius[:, None, None] * section
    cap = np.array([0.4, 0.8, 1.2])[:, None, None]
    start, end = (
        centre[k] + radius[k] * (np.cos(cap) * section[k] + sign * np.sin(cap) * tangent[k])
        for k, sign in ((0, -1), (-1, 1))
    )
    return skin(np.concatenate([start[::-1], rings, end]))


def pair(part: Mesh) -> Mesh:
    """`part` and its mirror image."""
    return join(part, place(part, (-1, 1, 1)))


def block(low: object, high: object, shape: Mesh | None = None) -> Mesh:
    """`shape`, by default a cube, stretched from the corner `low` to the corner `high`."""
    start, end = np.asarray(low, float), np.asarray(high, float)
    return place(shape or prism(), (end - start) / 2, (start + end) / 2)


def rod(start: object, end: object, radius: float, section: Array = SQUARE) -> Mesh:
    """A straight bar with flat ends."""
    ends = np.array([start, end], float)
    along = unit(ends[1] - ends[0])
    right = unit(np.cross(along, np.eye(3)[np.abs(along).argmin()]))
    return skin(ends[:, None] + radius * section @ np.stack([right, np.cross(along, right)]))


def polygon(sides: int) -> Array:
    """A regular section, mirrored in X, with its corners on the unit circle."""
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    return np.column_stack([-np.sin(angles), np.cos(angles)])


def turned(mesh: Mesh, degrees: float | Array, axes: str = "z") -> Mesh:
    """`mesh` turned about each of the `axes` in turn."""
    return Mesh(Rotation.from_euler(axes, degrees, degrees=True).apply(mesh.vertices), mesh.faces)


def around(part: Mesh, count: int) -> Mesh:
    """`count` copies of `part` round Z."""
    return join(*(turned(part, 360 * k / count) for k in range(count)))


def walls(x: float, y: float, long: Mesh, short: Mesh, sides: int) -> Mesh:
    """`short` to the left and right, and `long` behind and then in front, on so many `sides`."""
    return join(pair(turned(place(short, at=(0, -x, 0)), 90)), *(place(long, at=(0, s, 0)) for s in (y, -y)[:sides]))
