"""The outline that all views give a round shape, and a profile's fit to it."""

from dataclasses import dataclass

import numpy as np

from ..frame import CANVAS_PX, CANVAS_RADIUS, DEPTH_AXIS, VIEW_AXES, VIEWS, Array, pixel_centres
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


@dataclass(frozen=True)
class Template:
    """In shape units, once the shape is divided by `scale` to make it round."""

    scale: Array  #: (3,)
    outline: Array  #: a profile of the silhouette from beside the axis
    bore: Array  #: for each of its columns, the signed distance to a hole that is drawn along the axis
    wobble: float  #: how far the hand strays, as a root mean square
    plain: bool  #: all inner lines are rings round the axis

    def fitted(self, profile: Array) -> Array:
        """A `profile` whose outside lies on the outline. Only its hollows remain."""
        shortfall = profile.min(axis=0) - self.bore.clip(-SKIN)
        profile = np.maximum(profile - shortfall.clip(0) * (self.bore > -SHALLOW), self.bore)
        left = profile[:, : PROFILE_PX // 2]
        hidden = left - np.minimum.accumulate(left, axis=1)
        hidden = np.hstack([hidden, hidden[:, ::-1]])
        parts = raster.label((self.outline < 0) & (hidden > PITCH / 4))[0]
        hollows = raster.meeting(parts, (parts > 0) & (profile > 0) & (self.outline < -SHALLOW))
        inner = np.minimum(profile, hidden + self.outline.clip(-SKIN))
        return np.where(raster.grow(hollows, 2), np.maximum(self.outline, inner), self.outline)


def _rms(values: Array) -> float:
    return float(np.sqrt(np.mean(values**2)))


def _on_line(picture: Array) -> Array:
    return np.abs(picture) < PITCH / 2


def _wobble(picture: Array) -> float:
    """How far an outline strays from the mean of its two sides. A ruled polygon does not, though it is not round."""
    return _rms((picture - picture[:, ::-1])[_on_line(picture)]) / 2


def _stray(mean: Array, picture: Array) -> float:
    return float(np.abs(mean - picture)[_on_line(mean) | _on_line(picture)].max())


def _rings(picture: Array) -> tuple[Array, Array]:
    """The mean of a `picture` round its middle: for each column's radius, and as a picture."""
    radii = np.hypot(_RADII, _RADII[:, None]).ravel()
    rings = (radii / PITCH).astype(int)
    places, means = (np.bincount(rings, values) / np.bincount(rings) for values in (radii, picture.ravel()))
    return np.interp(_RADII, places, means), np.interp(radii, places, means).reshape(picture.shape)


def _crossing(ink: Array, outline: Array, axial: bool) -> float:
    """How much of a canvas's inner `ink` crosses the rings, which are circles in an `axial` view and else level."""
    up, right = np.gradient(raster.blur(ink, 1))
    if axial:
        y, x = np.indices(ink.shape) - (CANVAS_PX - 1) / 2
        up, right = np.array([up * y + right * x, up * x - right * y]) / np.hypot(x, y)
    return float((np.abs(right) - RING_SLOPE * np.abs(up)).clip(0)[outline < -INNER].sum())


def find_template(drawing: Drawing, axis: int) -> Template | None:
    """None unless the outlines of a `drawing` are those of a shape that is round about a 3D `axis`."""

    def upright(view: str, picture: Array) -> Array:
        return picture.T if VIEW_AXES[view][0] == axis else picture

    inks, outlines = ({v: upright(v, part[VIEWS.index(v)]) for v in drawing.figures} for part in drawing.canvas[:2])
    beside = [view for view in drawing.figures if DEPTH_AXIS[view] != axis]
    if not beside or max(map(lopsidedness, outlines.values())) > 2 * MOST_STRAY:
        return None
    across = sorted({k for view in drawing.figures for k in VIEW_AXES[view]} - {axis})
    scale = np.ones(3)
    scale[across] = [drawing.half(k) for k in across]
    scale[across] /= (radius := scale[across].max())
    if scale.min() < NARROWEST:
        return None
    pictures = {
        view: upright(view, drawing.distances(view, PROFILE_PX, scale[list(VIEW_AXES[view])]).clip(max=REACH))
        for view in drawing.figures
    }
    outline = np.mean([pictures[view][:, ::way] for view in beside for way in (1, -1)], axis=0)
    strays, bore = [_stray(outline, pictures[view]) for view in beside], np.full(PROFILE_PX, -1.0)
    for view in pictures.keys() - beside:
        distances, rings = _rings(pictures[view])
        strays.append(_stray(rings, pictures[view]))
        if strays[-1] > ROUND * radius + PITCH:
            return None
        # The outer circle is left to the other views, or a hand's flat spot would flatten the whole rim.
        bore = np.where(_RADII[distances.argmin()] >= _RADII, distances, bore)
    wobble = min(map(_wobble, pictures.values()))
    if max(strays) > min(RULED + WOBBLES * wobble, MOST_STRAY):
        return None
    crossing = sum(_crossing(inks[view], outlines[view], view not in beside) for view in inks)
    return Template(scale, outline, bore, wobble, crossing < CROSSING_PX)
