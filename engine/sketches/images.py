"""Decode an image, however it was saved."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from ..data import OrthosketchError
from ..frame import Array

MOST_MEGAPIXELS = 200
#: An image is shrunk to at most this many pixels a side.
KEPT_PX = 1600
FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF")
_decoding = threading.Lock()


class Unusable(OrthosketchError):
    """What is wrong with a sketch, worded to follow the sketch's name: "is blank"."""


@contextmanager
def naming(what: str, source: object) -> Iterator[None]:
    """Turn `Unusable` into a whole sentence that names `what` and, if `source` is a path or a name, that."""
    try:
        yield
    except Unusable as error:
        name = f"{source} " if isinstance(source, str | Path) else ""
        raise OrthosketchError(f"The {what} {name}{error}.") from None


def read_image(source: Path | Array | bytes, kept_px: int = KEPT_PX) -> Image.Image:
    """An upright 8-bit image in mode L, RGB or RGBA. `info["shrunk"]` is the factor by which it was shrunk."""
    if isinstance(source, np.ndarray):
        return _shrink(_from_array(source), max(source.shape[:2]), kept_px)
    try:
        with (
            _own_limit(),
            Image.open(io.BytesIO(source) if isinstance(source, bytes) else source, formats=FORMATS) as image,
        ):
            _check_size(*image.size)
            longest = max(image.size)
            image.draft(None, (image.width * kept_px // longest + 1, image.height * kept_px // longest + 1))
            ImageOps.exif_transpose(image, in_place=True)
            return _shrink(_eight_bit(image), longest, kept_px)
    except Unusable:
        raise
    except FileNotFoundError:
        raise Unusable("does not exist") from None
    except UnidentifiedImageError:
        raise Unusable("is not a PNG, JPEG, WebP, TIFF, BMP or GIF image") from None
    except (OSError, SyntaxError, ValueError) as error:
        reason = getattr(error, "strerror", None)
        raise Unusable(f"cannot be read ({reason.lower()})" if reason else "is cut off or damaged") from None


@contextmanager
def _own_limit() -> Iterator[None]:
    """Lift Pillow's lower limit on pixels. One image at a time, which also bounds the memory."""
    with _decoding:
        their_limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = their_limit


def _check_size(width: int, height: int) -> None:
    megapixels = width * height / 1e6
    if megapixels > MOST_MEGAPIXELS:
        raise Unusable(f"has {megapixels:.0f} megapixels, and the limit is {MOST_MEGAPIXELS}")


def _shrink(image: Image.Image, saved_px: int, kept_px: int) -> Image.Image:
    share = min(kept_px / max(image.size), 1)
    small = image.resize(
        (max(round(image.width * share), 1), max(round(image.height * share), 1)), Image.Resampling.BOX
    )
    small.info = {"shrunk": saved_px / max(small.size)}
    return small


def _eight_bit(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow's own conversion clips deep greys instead of scaling them.
        return _from_array(np.asarray(image))
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    return image if image.mode == mode else image.convert(mode)


def _from_array(pixels: Array) -> Image.Image:
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    if pixels.ndim not in (2, 3) or channels > 4 or not pixels.size or pixels.dtype.kind not in "buif":
        raise Unusable(f"is not an array of grey, RGB or RGBA pixels: it is {pixels.dtype} {pixels.shape}")
    _check_size(*pixels.shape[:2])
    if pixels.dtype != np.uint8:
        brightest = float(pixels.max())
        if not np.isfinite([brightest, pixels.min()]).all():
            raise Unusable("has pixels that are not finite numbers")
        white = next((level for level in (1, 255, 65535) if brightest <= level * 1.1), brightest)
        scaled = np.multiply(pixels, 255 / white, dtype=np.float32)
        pixels = np.rint(scaled.clip(0, 255, out=scaled), out=scaled).astype(np.uint8)
    return _eight_bit(Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels))
