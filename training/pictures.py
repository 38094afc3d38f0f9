"""Shaded pictures of meshes, for judging them by eye."""

import numpy as np
from PIL import Image

from ..engine.data import Mesh, unit
from .rays import Caster

CLAY = np.array([226, 200, 172])


def shaded(mesh: Mesh, size: int = 256, eye: tuple[float, float, float] = (0.7, -1.0, 0.55)) -> Image.Image:
    """`mesh`, which is centred, flat-shaded so that every flaw shows."""
    towards = unit(np.array(eye))
    right = unit(np.cross((0, 0, 1), towards))
    camera = np.array([right, np.cross(towards, right), towards])
    radius = 1.05 * np.abs(mesh.vertices @ camera[:2].T).max()
    hit, _, normals = Caster(mesh).picture(camera, size, radius)
    light = 0.15 + 0.25 * normals[..., 2] + 0.65 * (normals @ unit(np.array([-0.5, 0.6, 0.6]))).clip(0)
    return Image.fromarray(np.where(hit[..., None], light[..., None] * CLAY, 255)[::-1].astype(np.uint8))


def contact_sheet(tiles: list[Image.Image], columns: int) -> Image.Image:
    """Square `tiles` of one size, in rows."""
    size = tiles[0].width
    sheet = Image.new("RGB", (columns * size, -(-len(tiles) // columns) * size), "white")
    for k, tile in enumerate(tiles):
        sheet.paste(tile, (k % columns * size, k // columns * size))
    return sheet
