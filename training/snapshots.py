"""Pictures of the field during training: a few shapes that it never trains on, each beside its drawings."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image

from ..engine.data import OrthosketchError
from ..engine.frame import CANVAS_PX, Array
from ..engine.network.features import SketchBatch
from ..engine.network.field import Field
from ..engine.network.tracing import CLEARANCE, NORMAL, TRACED, trace
from ..engine.network.volume import evaluate
from .pictures import contact_sheet
from .samples import Pose, draw_sample

#: The camera above the side.
CAMERA = 4


@torch.no_grad()
def save_snapshot(field: Field, records: Array, path: Path) -> None:
    """Each record's front and side drawings, and the normals of the shape that the field makes of them."""
    tiles = []
    for record in records:
        ink, outline, _ = draw_sample(record, Pose([0, 1, 2], np.ones(3)), (0, 1), np.random.default_rng(0), False)
        sketches = SketchBatch(ink[None], outline[None], torch.tensor([[True, True, False]])).to(
            field.view_place.device
        )
        try:
            view = trace(evaluate(field, sketches, field.encode(sketches), False), sketches, [CAMERA])[0][0].cpu()
            shape = torch.where((view[TRACED] > 0) & (view[CLEARANCE] == 0), (view[NORMAL] + 1) / 2, 1).movedim(0, -1)
        except OrthosketchError:  # The field left this shape empty.
            shape = torch.ones(1, 1)
        for picture in (1 - ink[0], 1 - ink[1], shape):
            tiles.append(Image.fromarray((255 * picture.flip(0).clamp(0, 1)).byte().numpy()).resize((CANVAS_PX,) * 2))
    contact_sheet(tiles, 6).save(path)
