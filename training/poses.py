"""How each shape of a batch is shown: mirrored, turned and stretched, in some of the views."""

from dataclasses import dataclass

import numpy as np

from ..engine.frame import VIEW_AXES, VIEWS, Array

Subsets = dict[tuple[bool, bool, bool], float]
#: How often each subset of front, side and top is shown.
SUBSETS = {
    (True, True, False): 0.5,
    (True, True, True): 0.25,
    (True, False, True): 0.07,
    (False, True, True): 0.07,
    (True, False, False): 0.05,
    (False, True, False): 0.045,
    (False, False, True): 0.015,
}
#: A depth that no view shows reaches at most this far from the centre, in shape units.
DEEPEST = 1.05
#: (3, 2) the axes that run right and up in each view.
AXES = np.array([VIEW_AXES[view] for view in VIEWS])


@dataclass(frozen=True)
class Poses:
    """A posed point is `point[order] * scale`. Those arrays and `drawn` are (b, 3)."""

    drawn: Array  #: which views are shown
    order: Array
    scale: Array
    #: (b, 3, 2, n) the place that each view's columns and rows show, if it is not their own
    shown: Array | None = None

    @classmethod
    def plain(cls, count: int, drawn: tuple[bool, bool, bool]) -> "Poses":
        return cls(*(np.tile(row, (count, 1)) for row in (drawn, np.arange(3), np.ones(3))))

    @classmethod
    def random(cls, box: Array, has_front: Array, rng: np.random.Generator, subsets: Subsets = SUBSETS) -> "Poses":
        """Poses that fit the canvas, for shapes with these half sizes.

        A lone view shows the shape's long side, as people draw it. Squeezing deep shapes onto the canvas instead
        teaches the network to fill all of it.
        """
        count = len(box)
        poses, left = cls.plain(count, (True, True, True)), np.arange(count)
        drawn = rng.choice(list(subsets), count, p=list(subsets.values()))
        while len(left):
            order, scale = _posed(box[left], has_front[left], drawn, rng)
            poses.drawn[left], poses.order[left], poses.scale[left] = drawn, order, scale
            left = left[(np.take_along_axis(box[left], order, 1) * np.abs(scale)).max(axis=1) > DEEPEST]
            drawn = rng.choice(np.eye(3, dtype=bool), len(left), p=(0.47, 0.47, 0.06))
        return poses


def _posed(box: Array, has_front: Array, drawn: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    count = len(box)
    turn = rng.random(count) < np.where(has_front, 0.15, 1)
    order = np.where((turn & (rng.random(count) < 0.5))[:, None], (1, 0, 2), (0, 1, 2))
    stretch = np.exp(rng.normal(0, 0.1, (count, 3)) * (rng.random((count, 1)) < 0.6))
    # Keeps turned forms round.
    stretch[:, 1] = np.where(~has_front & (rng.random(count) < 0.7), stretch[:, 0], stretch[:, 1])
    # The drawn box has side 2.
    reach = ((np.take_along_axis(box, order, 1) * stretch + 1e-4)[:, AXES] * drawn[..., None]).max(axis=(1, 2))
    mirrored = (rng.random((count, 3)) < 0.5) & np.column_stack([np.ones_like(turn), turn, np.zeros_like(turn)])
    return order, np.where(mirrored, -stretch, stretch) / reach[:, None]
