"""A shape as training stores it: its drawings and labelled points."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from ..engine.frame import CANVAS_PX, CANVAS_RADIUS, DEPTH_AXIS, OUTLINE_REACH, VIEW_AXES, VIEWS, Array
from .labels import POINTS, label_points
from .lines import Edges, draw_lines, silhouettes
from .rays import Caster
from .shapes import Recipe
from .styles import STYLES

#: This share of the shapes gets one of STYLES in place of the mesh's own creases.
STYLED_SHARE = 0.25
#: Outline distances are stored as multiples of this, in shape units.
OUTLINE_STEP = OUTLINE_REACH / 127
#: One shape. `lines` holds the drawings from -Y, +Y, -X, +X and +Z, none of them mirrored, with the contours'
#: coverage in the high four bits and the other lines' in the low four. `outlines` is [view, true or filled].
RECORD = np.dtype(
    [
        ("lines", np.uint8, (5, CANVAS_PX, CANVAS_PX)),
        ("outlines", np.int8, (3, 2, CANVAS_PX, CANVAS_PX)),
        ("points", np.float16, (POINTS, 7)),
        ("box", np.float32, 3),
        ("has_front", bool),
    ]
)


def sketch_camera(view: str, side: int) -> Array:
    """The camera of a sketch view, with its eye on the given `side` (1 or -1) of the depth axis."""
    return np.eye(3)[[*VIEW_AXES[view], DEPTH_AXIS[view]]] * np.array([[1], [1], [side]])


def render_record(recipe: Recipe) -> Array:
    """One RECORD."""
    rng = np.random.default_rng(recipe.seed)
    mesh = recipe.build()
    caster, edges, crease_degrees = Caster(mesh), Edges.of(mesh), rng.uniform(32, 66)
    record = np.zeros((), RECORD)
    style = STYLES[rng.integers(len(STYLES))] if rng.random() < STYLED_SHARE else None
    lines, outlines = [], []
    for view in VIEWS:
        for side in (1,) if view == "top" else (-1, 1):
            contours, creases = draw_lines(caster, edges, sketch_camera(view, side), crease_degrees)
            if style:
                hit, _, normals = caster.picture(sketch_camera(view, side), CANVAS_PX, CANVAS_RADIUS)
                creases = style(normals, rng) * ndimage.binary_erosion(hit, iterations=2)
            lines.append(np.rint(contours * 15) * 16 + np.rint(creases * 15))
        outlines.append(silhouettes(caster, sketch_camera(view, 1), contours))
    record["lines"] = lines
    record["outlines"] = np.rint(np.array(outlines) / OUTLINE_STEP).clip(-127, 127)
    record["points"] = label_points(caster, np.array(outlines)[:, 1], rng)
    record["box"] = np.abs(mesh.vertices).max(axis=0)
    record["has_front"] = recipe.has_front
    return record


@dataclass(frozen=True)
class Records:
    """A batch of RECORDs, with the large parts on the device that trains."""

    lines: Tensor
    outlines: Tensor
    points: Tensor
    box: Array
    has_front: Array

    @classmethod
    def load(cls, corpus: Array, indices: Array, device: torch.device) -> "Records":
        raw = torch.empty(len(indices), RECORD.itemsize, dtype=torch.uint8, pin_memory=device.type == "cuda")
        # In any other mode numpy copies twice.
        corpus.view(np.uint8).reshape(len(corpus), -1).take(indices, 0, raw.numpy(), mode="clip")
        records, moved = raw.numpy().view(RECORD)[:, 0], raw.to(device, non_blocking=True)

        def part(name: str, dtype: torch.dtype) -> Tensor:
            assert RECORD.fields
            layout, start = RECORD.fields[name][:2]
            return moved[:, start : start + layout.itemsize].flatten().view(dtype).view(-1, *layout.shape)

        large = part("lines", torch.uint8), part("outlines", torch.int8), part("points", torch.float16)
        return cls(*large, records["box"].copy(), records["has_front"].copy())
