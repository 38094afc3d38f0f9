"""Pictures of the field during training: a few shapes that it never trains on, each beside its drawings."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image

from ..engine.data import OrthosketchError
from ..engine.frame import CANVAS_PX, Array
from ..engine.network.field import Field
from ..engine.network.shape import Shape
from ..engine.network.tracing import CLEARANCE, NORMAL, TRACED, trace
from ..engine.network.volume import evaluate
from .dice import Dice
from .pictures import contact_sheet
from .poses import Poses
from .records import Records
from .samples import draw_sketches

#: The camera above the side.
CAMERA = 4


@torch.no_grad()
def save_snapshot(field: Field, records: Array, path: Path) -> None:
    """Each record's front and side drawings, and the normals of the shape that the field makes of them."""
    tiles, dice = [], Dice(np.random.default_rng(0), field.view_place.device)
    for index in np.arange(len(records))[:, None]:
        one = Records.load(records, index, dice.device)
        sketches = draw_sketches(one, Poses.plain(1, (True, True, False)), 0, dice)[0]
        try:
            grid = evaluate(Shape(field, field.encode(sketches)), sketches, False)
            view = trace(grid, sketches, [CAMERA])[0][0].cpu()
            shape = torch.where((view[TRACED] > 0) & (view[CLEARANCE] == 0), (view[NORMAL] + 1) / 2, 1).movedim(0, -1)
        except OrthosketchError:  # The field left this shape empty.
            shape = torch.ones(1, 1)
        for picture in (*(1 - sketches.ink[0, :2].cpu()), shape):
            tiles.append(Image.fromarray((255 * picture.flip(0).clamp(0, 1)).byte().numpy()).resize((CANVAS_PX,) * 2))
    contact_sheet(tiles, 6).save(path)
