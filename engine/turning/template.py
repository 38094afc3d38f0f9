"""The outline that all views give a round shape, and a profile's fit to it."""

from dataclasses import dataclass

import numpy as np

from ..frame import CANVAS_PX, CANVAS_RADIUS, DEPTH_AXIS, FRINGE, VIEW_AXES, VIEWS, Array, pixel_centres
from ..sketches import raster
from ..sketches.drawing import Drawing
from ..symmetry import lopsidedness
from .sections import PITCH, PROFILE_PX

#: An outline may stray this far from the template, in shape units, and further by so many times the hand's wobble ...
RULED, WOBBLES = 0.01, 4
#: ... but never further than this, nor a circle by more than this share of its radius.
MOST_STRAY, ROUND = 0.035, 0.06
#: Inner lines are rings if no more than about this many canvas pixels of them run across the rings at over this slope.
CROSSING_PX, RING_SLOPE = 10, 0.6
#: They lie this far inside the outline, in shape units.
INNER = 0.045
#: The shape may be an oval that is this narrow.
NARROWEST = 0.85
#: Distances are cut off here, in shape units, since a figure's own end at its margin.
REACH = 0.08
#: A hollow reaches this far inside the outline, in shape units. A shallower one is only a surface that falls short.
SHALLOW = 0.015
#: A wall that just misses the outline is thickened to this depth.
SKIN = 0.006
_RADII = np.abs(pixel_centres(PROFILE_PX, CANVAS_RADIUS))


def _silhouette(profile: Array) -> Array:
    """What shows of a `profile`'s shape from beside the axis."""
    left = np.minimum.accumulate(profile[:, : PROFILE_PX // 2], axis=1)
    return np.hstack([left, left[:, ::-1]])


@dataclass(frozen=True)
class Template:
    """In shape units, once an oval shape is stretched to be round."""

    outline: Array  #: a profile of the silhouette from beside the axis
    bore: Array  #: for each of its columns, the signed distance to a hole that is drawn along the axis
    wobble: float  #: how far the hand strays, as a root mean square
    plain: bool  #: all inner lines are rings round the axis
    circled: bool  #: a view looks along the axis

    @property
    def decides(self) -> bool:
        """Whether the drawing alone says that the shape is round. With a gap in its outline, it may stand on legs."""
        return self.plain and self.circled and bool(self.outline[_silhouette(self.outline) < 0].max() < SHALLOW)

    def is_filled_by(self, profile: Array) -> bool:
        """Whether a `profile` lacks no more of the outline than a fringe or a tip."""
        return bool(_silhouette(profile)[self.outline < 0].max(initial=0) < 2 * FRINGE)

    def fitted(self, profile: Array) -> Array:
        """A `profile` whose outside lies on the outline. Only its hollows remain."""
        shortfall = profile.min(axis=0) - self.bore.clip(-SKIN)
        profile = np.maximum(profile - shortfall.clip(0) * (self.bore > -FRINGE), self.bore)
        hidden = profile - _silhouette(profile)
        parts = raster.label((self.outline < 0) & (hidden > PITCH / 4))[0]
        hollows = raster.meeting(parts, (parts > 0) & (profile > 0) & (self.outline < -SHALLOW))
        inner = np.minimum(profile, hidden + self.outline.clip(-SKIN))
        return np.where(raster.grow(hollows, 2), np.maximum(self.outline, inner), self.outline)


def _on_line(picture: Array) -> Array:
    return np.abs(picture) < PITCH / 2


def _wobble(picture: Array) -> float:
    """How far an outline strays from the mean of its two sides. A ruled polygon does not, though it is not round."""
    return float(np.sqrt(np.square(picture - picture[:, ::-1])[_on_line(picture)].mean())) / 2


def _stray(mean: Array, picture: Array) -> float:
    return float(np.abs(mean - picture)[_on_line(mean) | _on_line(picture)].max())


def _rings(picture: Array) -> tuple[Array, Array]:
    """The mean of a `picture` round its middle: for each column's radius, and as a picture."""
    radii = np.hypot(_RADII, _RADII[:, None]).ravel()
    rings = (radii / PITCH).astype(int)
    places, means = (np.bincount(rings, values) / np.bincount(rings) for values in (radii, picture.ravel()))
    return np.interp(_RADII, places, means), np.interp(radii, places, means).reshape(picture.shape)


def _upright(view: str, axis: int, picture: Array) -> Array:
    return picture.T if VIEW_AXES[view][0] == axis else picture


def _crossing(drawing: Drawing, view: str, axis: int) -> float:
    """How much of a view's inner ink crosses the rings round `axis`."""
    ink, outline = (_upright(view, axis, part[VIEWS.index(view)]) for part in drawing.canvas[:2])
    up, right = np.gradient(raster.blur(ink, 1))
    if DEPTH_AXIS[view] == axis:
        y, x = np.indices(ink.shape) - (CANVAS_PX - 1) / 2
        up, right = np.array([up * y + right * x, up * x - right * y]) / np.hypot(x, y)
    return float((np.abs(right) - RING_SLOPE * np.abs(up)).clip(0)[outline < -INNER].sum())


def radii_about(drawing: Drawing, axis: int) -> Array | None:
    """(3,) how far a `drawing` reaches from a 3D `axis` along each other one, unless it is plainly not round about it.

    The entry for an axis that does not count is the greatest.
    """
    outlines = [_upright(view, axis, drawing.canvas[1][VIEWS.index(view)]) for view in drawing.figures]
    shown = {k for view in drawing.figures for k in VIEW_AXES[view]}
    if axis not in shown or max(map(lopsidedness, outlines)) > 2 * MOST_STRAY:
        return None
    halves = {k: drawing.half(k) for k in shown - {axis}}
    radii = np.array([halves.get(k, max(halves.values())) for k in range(3)])
    return radii if radii.min() > NARROWEST * radii.max() else None


def find_template(drawing: Drawing, axis: int, radii: Array) -> Template | None:
    """None unless the outlines of a `drawing` are those of a shape that is round about `axis`, with these `radii`."""
    scale, beside = radii / radii.max(), [view for view in drawing.figures if DEPTH_AXIS[view] != axis]
    pictures = {
        view: _upright(view, axis, drawing.distances(view, PROFILE_PX, scale[list(VIEW_AXES[view])]).clip(max=REACH))
        for view in drawing.figures
    }
    outline = np.mean([pictures[view][:, ::way] for view in beside for way in (1, -1)], axis=0)
    wobble = min(map(_wobble, pictures.values()))
    most_stray, bore = min(RULED + WOBBLES * wobble, MOST_STRAY), np.full(PROFILE_PX, -1.0)
    if any(_stray(outline, pictures[view]) > most_stray for view in beside):
        return None
    for view in pictures.keys() - beside:
        distances, rings = _rings(pictures[view])
        if _stray(rings, pictures[view]) > min(most_stray, ROUND * radii.max() + PITCH):
            return None
        # The outer circle is left to the other views, or a hand's flat spot would flatten the whole rim.
        bore = np.where(_RADII[distances.argmin()] >= _RADII, distances, bore)
    crossing = sum(_crossing(drawing, view, axis) for view in pictures)
    return Template(outline, bore, wobble, crossing < CROSSING_PX, len(pictures) > len(beside))
