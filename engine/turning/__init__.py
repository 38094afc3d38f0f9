"""Notice that a shape is round, like a vase or a wheel, and make it exactly so."""

import numpy as np

from ..data import Mesh, Options
from ..frame import Array
from ..sketches.drawing import Drawing
from .lathe import revolved
from .sections import PITCH, mean_profile, read
from .template import MOST_STRAY, WOBBLES, Template, find_template, radii_about
from .tracing import trace

#: A mesh is round if it lies this near to its mean profile, on average and as a share of its radius. The hand's wobble
#: adds to that, up to the second share.
MEAN_OFF, MOST_WOBBLE = 0.01, 0.03
#: No vertex may lie further off than this, in shape units, or than the second figure if it may be a relief.
MOST_OFF, RELIEF = 0.04, 0.02
#: The side of a mesh is judged in so many sectors, and in tiers that are this high in shape units.
SECTORS, TIER = 32, 0.04
#: The profile is followed to within this many of its pixels, and the hand's wobble.
SLACK_PX = 0.5


def _outermost(radii: Array, angles: Array, heights: Array) -> Array:
    """The vertices that are furthest from the axis in their sector and tier."""
    tiles = ((heights - heights.min()) // TIER * SECTORS + angles * (SECTORS / 2 / np.pi) // 1 % SECTORS).astype(int)
    furthest = np.zeros(tiles.max() + 1)
    np.maximum.at(furthest, tiles, radii)
    return radii == furthest[tiles]


def _keeps_to(profile: Array, mesh: Mesh, drawn: Template) -> bool:
    """Whether a `mesh` lies so near to its mean `profile` about the Z axis that nothing drawn would be lost."""
    x, y, heights = mesh.vertices.T
    radii, most_off = np.hypot(x, y), (MOST_OFF if drawn.plain else RELIEF) + WOBBLES * drawn.wobble
    if drawn.plain:
        # Nothing that is drawn accounts for the lumps in a hollow.
        side = _outermost(radii, np.arctan2(y, x), heights)
        radii, heights = radii[side], heights[side]
    off, radius = np.abs(read(profile, radii, heights)), radii.mean()
    mean_off = MEAN_OFF * radius + min(drawn.wobble, MOST_WOBBLE * radius) + PITCH / 4
    return bool(off.max() < most_off and off.mean() < mean_off)


def _profile_if_round(mesh: Mesh, drawn: Template) -> Array | None:
    profile = mean_profile(mesh)
    return profile if (drawn.decides or _keeps_to(profile, mesh, drawn)) and drawn.is_filled_by(profile) else None


def turned(mesh: Mesh, drawing: Drawing, options: Options, symmetric: bool) -> tuple[Mesh, bool] | None:
    """A round `mesh` as a surface of revolution, and whether that mirrors across X = 0."""
    for axis in (2, 1, 0):
        if (radii := radii_about(drawing, axis)) is None:
            continue
        order, scale = [*np.delete(range(3), axis), axis], radii / radii.max()
        upright = Mesh((mesh.vertices / scale)[:, order], mesh.faces)
        # This tells a box from a drum at little cost.
        if np.hypot(*upright.vertices.T[:2]).max() > radii.max() + MOST_OFF + MOST_STRAY:
            continue
        if not (drawn := find_template(drawing, axis, radii)) or (profile := _profile_if_round(upright, drawn)) is None:
            continue
        if lines := trace(drawn.fitted(profile) if options.snap else profile, SLACK_PX + drawn.wobble / PITCH):
            made = revolved(lines, options, both_ends_alike=axis == 0 and symmetric)
            faces = made.faces[:, ::-1] if axis == 1 else made.faces
            return Mesh(made.vertices[:, np.argsort(order)] * scale, faces), axis > 0 or symmetric
    return None
