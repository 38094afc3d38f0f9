"""Small pictures of sketches, for the panel and for dialogs."""

import bpy.utils.previews
import numpy as np

from ..engine.frame import Array

SIZE_PX = 128
PAPER, TINT, INK = np.array([0.93, 0.93, 0.93]), np.array([0.62, 0.78, 0.98]), np.array([0.05, 0.05, 0.05])

_previews: bpy.utils.previews.ImagePreviewCollection | None = None


def _square(picture: Array) -> Array:
    """`picture` centred on a square and averaged down to SIZE_PX."""
    factor = -(-max(picture.shape) // SIZE_PX)
    spare = [factor * SIZE_PX - side for side in picture.shape]
    padded = np.pad(picture.astype(np.float32), [(room // 2, room - room // 2) for room in spare])
    return padded.reshape(SIZE_PX, factor, SIZE_PX, factor).mean(axis=(1, 3))[..., None]


def store(key: str, ink: Array, solid: Array | None = None) -> None:
    """Keep a thumbnail of pictures indexed [up, right]."""
    global _previews
    if _previews is None:
        _previews = bpy.utils.previews.new()
    colour = PAPER if solid is None else PAPER + (TINT - PAPER) * _square(solid)
    colour = colour + (INK - colour) * np.sqrt(_square(ink))
    preview = _previews.get(key) or _previews.new(key)
    preview.image_size = (SIZE_PX, SIZE_PX)
    preview.image_pixels_float.foreach_set(np.dstack([colour, np.ones(colour.shape[:2])]).astype(np.float32).ravel())


def icon(key: str) -> int:
    """The icon number for `layout.template_icon`."""
    return _previews[key].icon_id if _previews and key in _previews else 0


def release() -> None:
    global _previews
    if _previews is not None:
        bpy.utils.previews.remove(_previews)
    _previews = None
