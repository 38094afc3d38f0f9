"""Turn records into training samples, a whole batch at once on the device that trains."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..engine.frame import CANVAS_PX, CANVAS_RADIUS, OUTLINE_REACH, Array, pixel_centres
from ..engine.network.cells import Cells
from ..engine.network.features import SketchBatch
from . import hand
from .dice import Dice
from .poses import AXES, Poses
from .records import OUTLINE_STEP, Records

BY_HAND_SHARE = 0.4
#: The width of the line that reading draws along an outline, in canvas pixels.
OUTLINE_PX = 1.0
#: How many kinds of line are left out: none; the creases; all but the silhouette. The odds, when clean and by hand.
CLEAN_OMISSIONS, HAND_OMISSIONS = (0.9, 0.1, 0), (0.55, 0.3, 0.15)


@dataclass(frozen=True)
class Batch:
    """Sketches and the truth about their shapes."""

    sketches: SketchBatch
    cells: Cells
    silhouettes: Tensor  #: (b, 3, n, n) signed distances to the true silhouettes of all three views
    points: Tensor  #: (b, k, 7) position, signed distance and normal

    @property
    def on_canvas(self) -> Tensor:
        """(b, k) which of the points all three views can show."""
        return self.points[..., :3].abs().amax(dim=-1) <= CANVAS_RADIUS


class _Pictures:
    """Some of the 3b pictures of a batch, given by their flat `indices`, and where their records hold them."""

    def __init__(self, records: Records, poses: Poses, indices: Array, dice: Dice) -> None:
        self.shapes, view = np.divmod(indices, 3)
        self.indices, self._records, self._dice = dice.put(indices), records, dice
        turned, scale, top = poses.order[self.shapes, 0], poses.scale[self.shapes], view == 2
        self._stored = np.where(top, 2, view ^ turned)
        self._eye_is_positive = ~top & np.where(view == 0, scale[:, 1] < 0, scale[:, 0] > 0)
        scale = np.take_along_axis(scale, AXES[view], 1)
        self._step = dice.put(OUTLINE_STEP * np.sqrt(np.abs(scale.prod(axis=1)))).view(-1, 1, 1)
        axes = np.where((top & (turned == 1))[:, None, None], np.eye(2)[::-1], np.eye(2)) / scale[..., None]
        right, up = dice.put(axes)[:, :, None, None].unbind(1)
        own = np.tile(pixel_centres(CANVAS_PX, 1), (2, 1))
        places = dice.put(own if poses.shown is None else poses.shown[self.shapes, view] / CANVAS_RADIUS)
        self._grid = right * places[..., 0, None, :, None] + up * places[..., 1, :, None, None]

    def _posed(self, pictures: Tensor, stray: Tensor | None) -> Tensor:
        grid = self._grid if stray is None else self._grid + stray
        return functional.grid_sample(pictures[:, None].float(), grid, padding_mode="border", align_corners=False)[:, 0]

    def outline(self, filled: Array, stray: Tensor | None = None) -> Tensor:
        """The signed distance to the true silhouette, or where `filled`, to the one without its holes."""
        rows = self._dice.put(6 * self.shapes + 2 * self._stored + filled)
        return self._posed(self._records.outlines.flatten(0, 2).index_select(0, rows), stray) * self._step

    def lines(self, creased: Array, stray: Tensor | None) -> Tensor:
        """The contours, and where `creased`, the other lines."""
        rows = self._dice.put(5 * self.shapes + 2 * self._stored + self._eye_is_positive)
        both = self._records.lines.flatten(0, 1).index_select(0, rows)
        return self._posed(torch.maximum(both >> 4, (both & 15) * self._dice.put(creased)[:, None, None]), stray) / 15


def _draw(pictures: _Pictures, by_hand: bool, dice: Dice) -> tuple[Tensor, Tensor, Tensor]:
    """Ink, outline and true silhouette."""
    rng, count = dice.rng, len(pictures.shapes)
    # Holes are open when the network has found them in a first pass, or the drawing shows them.
    holes_open = (rng.random(pictures.shapes.max() + 1) < 0.4)[pictures.shapes] & (rng.random(count) < 0.85)
    omitted = rng.choice(3, pictures.shapes.max() + 1, p=HAND_OMISSIONS if by_hand else CLEAN_OMISSIONS)
    omitted = omitted[pictures.shapes]
    ink_stray, outline_stray = hand.wobble(dice, count) if by_hand else (None, None)
    truth, read = (pictures.outline(filled, outline_stray) for filled in (np.zeros(count, bool), ~holes_open))
    outline = (read + dice.put(rng.normal(0, 0.001, (count, 1, 1)))).clamp(-OUTLINE_REACH, OUTLINE_REACH)
    lines = pictures.lines(omitted == 0, ink_stray)
    if by_hand:
        bare = dice.put(np.flatnonzero(omitted == 2))
        lines[bare] = hand.stroke(truth[bare], 1)
        ink = hand.ink_by_hand(lines, outline, truth, dice)
    else:
        ink = hand.widened(lines, dice.uniform(0.7, 1.35, count))
    # As in the engine, only the outline that is known gets drawn over. More would give the holes away.
    return ink.maximum(hand.stroke(outline, OUTLINE_PX)), outline, truth


def draw_sketches(records: Records, poses: Poses, by_hand_share: float, dice: Dice) -> tuple[SketchBatch, Tensor]:
    """The posed shapes' sketches, and the signed distances (b, 3, n, n) to their true silhouettes."""
    ink = torch.zeros(poses.drawn.size, CANVAS_PX, CANVAS_PX, device=dice.device)
    outline, truth = torch.full_like(ink, -OUTLINE_REACH), torch.empty_like(ink)
    by_hand = dice.rng.random((len(poses.drawn), 1)) < by_hand_share
    for manner in (False, True):
        if len(indices := np.flatnonzero(poses.drawn & (by_hand == manner))):
            pictures = _Pictures(records, poses, indices, dice)
            for stack, drawn in zip((ink, outline, truth), _draw(pictures, manner, dice), strict=True):
                stack.index_copy_(0, pictures.indices, drawn)
    if not poses.drawn.all():
        missing = _Pictures(records, poses, np.flatnonzero(~poses.drawn), dice)
        truth.index_copy_(0, missing.indices, missing.outline(np.zeros(len(missing.shapes), bool)))
    ink, outline, truth = (stack.unflatten(0, (-1, 3)) for stack in (ink, outline, truth))
    return SketchBatch(ink, outline, dice.put(poses.drawn)), truth


def _posed_points(records: Records, poses: Poses, count: int, dice: Dice) -> Tensor:
    start = int(dice.rng.integers(records.points.shape[1] - count + 1))
    rows, scale = records.points[:, start : start + count].float(), dice.put(poses.scale)[:, None]
    order = dice.put(poses.order)[:, None].expand(-1, count, -1)
    normals = rows[..., 4:].gather(2, order) / scale
    steepness = normals.norm(dim=2, keepdim=True).clamp(min=1e-3)
    return torch.cat([rows.gather(2, order) * scale, rows[..., 3:4] / steepness, normals / steepness], dim=2)


def random_batch(corpus: Array, size: int, points: int, dice: Dice, every: int = 1) -> Batch:
    """`size` random samples with `points` labelled points each, from the first record and `every` so many after it."""
    records = Records.load(corpus, every * dice.rng.integers(len(corpus[::every]), size=size), dice.device)
    poses = Poses.random(records.box, records.has_front, dice.rng)
    sketches, truth = draw_sketches(records, poses, BY_HAND_SHARE, dice)
    return Batch(sketches, Cells.of(sketches), truth, _posed_points(records, poses, points, dice))
