"""All views together, in shape units."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..data import OrthosketchError, Outline, Sketch, unit
from ..frame import CANVAS_PITCH, CANVAS_PX, CANVAS_RADIUS, OUTLINE_REACH, VIEW_AXES, VIEWS, Array
from ..symmetry import is_symmetric
from ..threads import in_parallel
from . import raster, registration
from .bays import close_bays
from .bridging import bridged
from .figure import Figure, by_one_hand
from .omissions import add_omitted_part
from .orientation import orient
from .reading import read_figure
from .straightening import straightened
from .warps import Warp

#: The outline's direction is judged over this many of a figure's pixels, which irons out a hand's tremor.
DIRECTION_BLUR_PX = 2.0
#: A drawing whose middle is this near to X = 0, in shape units, is put exactly there, for Blender's mirror tools.
ON_AXIS = 0.001
_FROM_CANVAS = raster.affine(CANVAS_PITCH, -CANVAS_RADIUS)


@dataclass(frozen=True, eq=False)
class Drawing:
    """Registered figures. A point in plane coordinates is `centre + scale * point in shape units`."""

    sketches: dict[str, Sketch]
    figures: dict[str, Figure]
    to_shape: dict[str, Array]  #: (3, 3) from each figure's pixels to shape units
    centre: Array
    scale: float
    notes: tuple[str, ...]
    at_odds: bool  #: whether fitting the views to one box took more than a slight stretch
    without_holes: "Drawing | None" = None  #: this drawing before any were opened
    warps: dict[str, Warp] = field(default_factory=dict)  #: follow `to_shape` in the views that were lined up

    def _moved(self, view: str, picture: Array) -> Array:
        return self.warps[view].picture(picture, self.to_shape[view]) if view in self.warps else picture

    def distances(self, view: str, pixels: int, scale: Array | float = 1.0) -> Array:
        """Shape units to a view's outline, near it, on a canvas of so many `pixels` whose reach is times `scale`."""
        from_canvas = raster.affine(scale * 2 * CANVAS_RADIUS / pixels, -scale * CANVAS_RADIUS)
        distance, to_shape = self._moved(view, self.figures[view].distance), self.to_shape[view]
        pitch = float(np.sqrt(np.linalg.det(to_shape)))
        return raster.warp(distance, np.linalg.inv(to_shape) @ from_canvas, (pixels, pixels), outside=1e4) * pitch

    @cached_property
    def canvas(self) -> tuple[Array, Array, Array]:
        """Ink and outline distance (3, n, n), and which views are drawn (3,): the network's input."""
        shape = (CANVAS_PX, CANVAS_PX)
        ink = np.zeros((3, *shape), np.float32)
        outline = np.full_like(ink, -OUTLINE_REACH)

        def paint(view: str, figure: Figure) -> None:
            to_figure, slot = np.linalg.inv(self.to_shape[view]) @ _FROM_CANVAS, VIEWS.index(view)
            ink[slot] = raster.warp(self._moved(view, figure.lines), to_figure, shape)
            near = self.distances(view, CANVAS_PX)
            # The figure's own distances end at its margin.
            far = raster.signed_distance(near < CANVAS_PITCH / 2, 0.5) * CANVAS_PITCH + CANVAS_PITCH / 2
            outline[slot] = np.where(near < 0.03, near, far).clip(-OUTLINE_REACH, OUTLINE_REACH)

        in_parallel(paint, self.figures, self.figures.values())
        return ink, outline, np.array([view in self.figures for view in VIEWS])

    @property
    def symmetric(self) -> bool:
        return is_symmetric(*self.canvas[:2])

    def mirrored(self) -> "Drawing":
        """This drawing with what is on either side of its middle on both."""
        figures = {view: f if view == "side" else f.mirrored() for view, f in self.figures.items()}
        return replace(self, figures=figures, without_holes=None)

    def onto_figure(self, view: str, canvas: Array) -> Array:
        """A picture that covers the canvas, at any resolution, resampled to a figure's pixels."""
        to_canvas = raster.affine(len(canvas) / CANVAS_PX, 0) @ np.linalg.inv(_FROM_CANVAS) @ self.to_shape[view]
        picture = raster.warp(canvas, to_canvas, self.figures[view].filled.shape)
        return self.warps[view].undone().picture(picture, self.to_shape[view]) if view in self.warps else picture

    def outlines(self) -> list[Outline]:
        """Each view's outline in shape units, about one sample to a pixel."""
        drawn = [outline_of(view, figure, self.to_shape[view]) for view, figure in self.figures.items()]
        return [self.warps[one.view].outline(one) if one.view in self.warps else one for one in drawn]

    def half(self, axis: int) -> float:
        """How far the figures reach along a 3D `axis` that one of them shows, in shape units."""
        boxes = {view: raster.apply(self.to_shape[view], figure.box) for view, figure in self.figures.items()}
        return max(float(registration.along(boxes, view, axis)[1]) for view in boxes if axis in VIEW_AXES[view])

    def on_planes(self, points: Array) -> Array:
        """`points` (n, 3), which are in shape units, in plane coordinates."""
        return self.centre + self.scale * points.astype(float)

    def off_planes(self, points: Array) -> Array:
        """The opposite of `on_planes`."""
        return (points - self.centre) / self.scale

    def to_plane(self, view: str) -> Array:
        """(3, 3) from a figure's pixels to where they land, in plane coordinates."""
        return raster.affine(self.scale, self.centre[list(VIEW_AXES[view])]) @ self.to_shape[view]


def outline_of(view: str, figure: Figure, to_shape: Array) -> Outline:
    """The zero line of a figure's distance, through `to_shape`, which scales and shifts."""
    distance = figure.distance
    row, column = np.nonzero(raster.rim(distance < 0))
    smooth = np.pad(raster.blur(distance, DIRECTION_BLUR_PX), 1, "edge")
    right, up = (
        smooth[row + 1, column + 2] - smooth[row + 1, column],
        smooth[row + 2, column + 1] - smooth[row, column + 1],
    )
    normals = unit(np.column_stack([right, up]))
    positions = np.column_stack([column, row]) + 0.5 - distance[row, column, None] * normals
    normals = unit(normals / to_shape.diagonal()[:2])
    return Outline(view, raster.apply(to_shape, positions), normals, trembles=figure.trembles)


def _level(figures: dict[str, Figure], placed: set[str]) -> bool:
    """Whether the front and side views can be compared in height: on their planes, or upright on like sheets."""
    if not {"front", "side"} <= set(figures):
        return False
    front, side = figures["front"], figures["side"]
    upright = front.to_source[1, 1] > 0 and side.to_source[1, 1] > 0
    on_planes = len(placed - {"top"})
    return bool(upright and (on_planes == 2 or (not on_planes and front.paper_px == side.paper_px)))


def _steadied(figures: dict[str, Figure], sketches: dict[str, Sketch], one_hand: bool) -> dict[str, Figure]:
    """`figures`, with those straightened that are strokes or tremble. If `one_hand` drew them, that is all or none."""
    figures = by_one_hand(figures) if one_hand else figures
    by_hand = [view for view, figure in figures.items() if sketches[view].image is None or figure.trembles]
    by_hand = list(figures) if one_hand and by_hand else by_hand
    return figures | dict(zip(by_hand, in_parallel(straightened, [figures[view] for view in by_hand]), strict=True))


def prepare(sketches: dict[str, Sketch], read: Callable[[str, Sketch], Figure] = read_figure) -> Drawing:
    """Read and register the `sketches`, which are keyed by view."""
    sketches = {
        v: sketches[v] for v in VIEWS if v in sketches and (sketches[v].image is not None or sketches[v].strokes)
    }
    if not sketches:
        raise OrthosketchError("There is no sketch to work from: give a front, side or top sketch.")
    placed = {view for view, sketch in sketches.items() if sketch.strokes or sketch.placement is not None}
    figures = dict(zip(sketches, in_parallel(read, sketches, sketches.values()), strict=True))
    one_size = len({tuple(sorted(f.paper_px)) for f in figures.values()}) == 1
    figures = _steadied(figures, sketches, one_size and not any(sketch.strokes for sketch in sketches.values()))
    turns = {view: s.turn for view, s in sketches.items() if s.turn is not None and view not in placed}
    figures |= {view: figures[view].turned(turn) for view, turn in turns.items()}
    figures, notes = orient(close_bays(figures, sketches), set(figures) - placed - set(turns))
    if _level(figures, placed):
        figures, added = add_omitted_part(figures)
        notes += added

    boxes = {view: np.sort(raster.apply(f.to_source, f.box), axis=0) for view, f in figures.items() if view in placed}
    sizes = {view: np.ptp(f.box, axis=0) * np.abs(f.to_source[:2, :2]).max() for view, f in figures.items()}
    if placed or not (one_size and registration.drawn_to_one_scale(sizes)):
        sizes = {view: sizes[view] * scale for view, scale in registration.fit_scales(sizes, placed).items()}
    boxes = {view: boxes.get(view, np.outer((-0.5, 0.5), sizes[view])) for view in figures}
    notes += registration.disagreements(boxes, placed)

    box = registration.common_box(boxes, placed)
    half = np.ptp(box, axis=0) / np.ptp(box, axis=0).max()
    to_shape = {}
    for view, figure in figures.items():
        size = np.ptp(figure.box, axis=0)
        stretch = 2 * half[list(VIEW_AXES[view])] / size
        # A view that is a mere line is not blown up to another view's thickness, or squeezed to nothing.
        stretch = stretch.clip(stretch[size.argmax()] / 3, stretch[size.argmax()] * 3)
        to_shape[view] = raster.affine(stretch, -stretch * figure.box.mean(axis=0))
    scale = float(np.ptp(box, axis=0).max() / 2) if placed else 1.0
    centre = box.mean(axis=0)
    centre[0] *= abs(centre[0]) > ON_AXIS * scale
    return Drawing(sketches, bridged(figures, to_shape), to_shape, centre, scale, tuple(notes), bool(notes))
