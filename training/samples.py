"""Turn corpus records into training samples: mirrored, turned, stretched, redrawn, with views left out."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..engine.frame import CANVAS_PX, OUTLINE_REACH, VIEW_AXES, VIEWS, Array, pixel_centres
from ..engine.network.features import SketchBatch
from . import hand
from .corpus import OUTLINE_STEP

#: How often each subset of front, side and top is shown.
SUBSETS = {
    (0, 1): 0.5,
    (0, 1, 2): 0.25,
    (0, 2): 0.07,
    (1, 2): 0.07,
    (0,): 0.05,
    (1,): 0.045,
    (2,): 0.015,
}
BY_HAND_SHARE = 0.4
#: The width of the line that reading draws along an outline, in canvas pixels.
OUTLINE_PX = 1.0
#: A depth that no view shows reaches at most this far from the centre, in shape units.
DEEPEST = 1.05
_CENTRES = torch.tensor(pixel_centres(CANVAS_PX, 1), dtype=torch.float32)


@dataclass(frozen=True)
class Pose:
    """A mirror, quarter turn and stretch: a posed point is `point[order] * scale`."""

    order: list[int]
    scale: Array

    @classmethod
    def random(cls, record: Array, views: tuple[int, ...], rng: np.random.Generator) -> "Pose":
        turn = rng.random() < (0.15 if record["has_front"] else 1)
        order = [1, 0, 2] if turn and rng.random() < 0.5 else [0, 1, 2]
        stretch = np.exp(rng.normal(0, 0.1, 3) * (rng.random() < 0.6))
        if not record["has_front"] and rng.random() < 0.7:
            stretch[1] = stretch[0]  # Keeps turned forms round.
        # The drawn box has side 2.
        box = record["box"][order] * stretch + 1e-4
        zoom = 1 / box[[axis for view in views for axis in VIEW_AXES[VIEWS[view]]]].max()
        signs = (rng.choice((1, -1)), rng.choice((1, -1)) if turn else 1, 1)
        return cls(order, stretch * zoom * signs)


@dataclass(frozen=True)
class Batch:
    """Sketches and the truth about their shapes."""

    sketches: SketchBatch
    silhouettes: Tensor  #: (b, 3, n, n) signed distances to the true silhouettes of all three views
    points: Tensor  #: (b, k, 7) position, signed distance and normal


def _stored_view(record: Array, pose: Pose, view: int) -> tuple[Array, Array]:
    """The stored lines and outlines that the posed shape shows in `view`, before mirroring."""
    turned = pose.order[0] == 1
    if view == 2:
        lines, outlines = record["lines"][4], record["outlines"][2]
        return (lines.T, outlines.transpose(0, 2, 1)) if turned else (lines, outlines)
    stored = view ^ turned
    eye_is_positive = pose.scale[1] < 0 if view == 0 else pose.scale[0] > 0
    return record["lines"][2 * stored + int(eye_is_positive)], record["outlines"][stored]


def _resample(pictures: Array, scale: Array, stray: Tensor | None = None) -> Tensor:
    """`pictures` (c, n, n) stretched by `scale` (right, up)."""
    grid = torch.stack(torch.broadcast_tensors(_CENTRES / scale[0], _CENTRES[:, None] / scale[1]), dim=-1)
    grid = grid if stray is None else grid + stray.movedim(0, -1)
    source = torch.from_numpy(pictures.astype(np.float32, order="C"))
    return functional.grid_sample(source[None], grid[None], padding_mode="border", align_corners=False)[0]


def draw_sample(
    record: Array, pose: Pose, views: tuple[int, ...], rng: np.random.Generator, by_hand: bool
) -> tuple[Tensor, Tensor, Tensor]:
    """Ink, outline and true silhouette, each (3, n, n)."""
    ink = torch.zeros(3, CANVAS_PX, CANVAS_PX)
    outline, truth = torch.full_like(ink, -OUTLINE_REACH), torch.empty_like(ink)
    # Holes are open when the network has found them in a first pass, or the drawing shows them.
    holes_open = rng.random() < 0.4
    # Contours and creases; contours alone; the outline alone.
    levels = [(1, 1), (1, 0), (0, 0)][rng.choice(3, p=(0.45, 0.35, 0.2) if by_hand else (0.9, 0.1, 0))]
    for view, name in enumerate(VIEWS):
        lines, outlines = _stored_view(record, pose, view)
        scale = pose.scale[list(VIEW_AXES[name])]
        step = OUTLINE_STEP * float(np.sqrt(abs(scale.prod())))
        if view not in views:
            truth[view] = _resample(outlines[:1], scale)[0] * step
            continue
        ink_stray, outline_stray = hand.wobble(rng) if by_hand else (None, None)
        shown = 0 if holes_open and rng.random() < 0.85 else 1
        truth[view], read = _resample(outlines[[0, shown]], scale, outline_stray) * step
        outline[view] = (read + rng.normal(0, 0.001)).clamp(-OUTLINE_REACH, OUTLINE_REACH)
        if levels[0]:
            fine = _resample(np.maximum(lines >> 4, (lines & 15) * levels[1])[None], scale, ink_stray)[0] / 15
        else:
            fine = hand.stroke(truth[view], 1)
        if by_hand and rng.random() < 0.5:
            fine = hand.overshot(fine, outline[view], int(rng.integers(1, 5)))
        inked = hand.ink_by_hand(fine, truth[view], rng) if by_hand else hand.widened(fine, rng.uniform(0.7, 1.35))
        # As in the engine, only the outline that is known gets drawn over. More would give the holes away.
        ink[view] = torch.maximum(inked, hand.stroke(outline[view], OUTLINE_PX))
    return ink, outline, truth


def _posed_points(record: Array, pose: Pose, count: int, rng: np.random.Generator) -> Tensor:
    start = rng.integers(len(record["points"]) - count + 1)
    rows = torch.from_numpy(record["points"][start : start + count].copy()).float()
    scale = torch.from_numpy(pose.scale).float()
    normals = rows[:, 4:][:, pose.order] / scale
    steepness = normals.norm(dim=1, keepdim=True).clamp(min=1e-3)
    return torch.cat([rows[:, pose.order] * scale, rows[:, 3:4] / steepness, normals / steepness], dim=1)


def random_setting(record: Array, rng: np.random.Generator) -> tuple[tuple[int, ...], Pose]:
    """Indices into VIEWS, and a pose that fits the canvas.

    A lone view shows the shape's long side, as people draw it. Squeezing deep shapes onto the canvas instead
    teaches the network to fill all of it.
    """
    views = list(SUBSETS)[rng.choice(len(SUBSETS), p=list(SUBSETS.values()))]
    while True:
        pose = Pose.random(record, views, rng)
        if (record["box"][pose.order] * np.abs(pose.scale)).max() <= DEEPEST:
            return views, pose
        views = (int(rng.choice(3, p=(0.47, 0.47, 0.06))),)


def random_batch(corpus: Array, size: int, points: int, rng: np.random.Generator) -> Batch:
    """`size` random samples with `points` labelled points each."""
    samples = []
    for index in rng.integers(len(corpus), size=size):
        record = corpus[index]
        views, pose = random_setting(record, rng)
        pictures = draw_sample(record, pose, views, rng, by_hand=rng.random() < BY_HAND_SHARE)
        drawn = torch.tensor([view in views for view in range(3)])
        samples.append((*pictures, drawn, _posed_points(record, pose, points, rng)))
    ink, outline, truth, drawn, labelled = (torch.stack(column) for column in zip(*samples, strict=True))
    return Batch(SketchBatch(ink, outline, drawn), truth, labelled)
