"""Tell ink from paper, whatever their colours and the light."""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage

from ..frame import Array
from . import raster
from .images import Unusable

#: Paper is judged on a copy with this many pixels on its longest side.
PAPER_PX = 384
#: The widest stroke, as a share of the image's longest side. Wider marks count as filled areas.
WIDEST_STROKE = 0.05
#: Ink differs from the paper by at least this share of the paper's brightness.
FAINTEST_INK = 0.04
#: Of ink scaled to 1: a pixel above MARKED belongs to the drawing, and one above LINE to a line.
MARKED, LINE = 0.25, 0.5


@dataclass(frozen=True)
class Page:
    """A sketch as darkness on blank paper, indexed [up, right]."""

    ink: Array  #: from 0 to 1
    opaque: Array | None = None  #: from 0 to 1, where the image's alpha is the figure's mask

    def marked(self) -> Array:
        """The drawing's pixels: faint ones count only where they touch firm ones."""
        ink = self.ink if self.opaque is None else np.maximum(self.ink, self.opaque)
        return raster.meeting(raster.label(ink > MARKED, diagonally=True)[0], ink > 0.4)

    def warped(self, to_source: Array, shape: tuple[int, ...]) -> "Page":
        opaque = None if self.opaque is None else raster.warp(self.opaque, to_source, shape)
        return Page(raster.warp(self.ink, to_source, shape), opaque)

    def only(self, kept: Array) -> "Page":
        return Page(self.ink * kept, None if self.opaque is None else self.opaque * kept)


def find_ink(image: Image.Image) -> Page:
    """The page that an image from `read_image` shows."""
    image = image.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
    if image.mode != "RGBA":
        return Page(full_strength(_darkness(image)))
    alpha = np.asarray(image.getchannel("A"), np.float32) / 255
    if not alpha.any():
        raise Unusable("is blank")
    opaque = alpha > alpha.max() / 2
    on_white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    if opaque.all():
        return Page(full_strength(_darkness(on_white if alpha.min() < 1 else image.convert("RGB"))))
    dark, light = np.percentile(np.asarray(image.convert("L"))[opaque], (1, 99))
    if light - dark < 60 or raster.shrink(opaque, max(max(image.size) // 150, 1)).sum() < 0.3 * opaque.sum():
        return Page(full_strength(alpha))
    # A rectangle is a sheet of paper with a clear margin. Any other opaque area is the figure itself.
    is_sheet = opaque.sum() > 0.97 * np.ptp(raster.bounds(opaque), axis=0).prod()
    if is_sheet:
        return Page(full_strength(_darkness(on_white)))
    return Page(full_strength(1 - np.asarray(on_white, np.float32).min(axis=2) / 255), alpha)


def _darkness(image: Image.Image) -> Array:
    """How far each pixel departs from the paper beneath it, in the channel where it departs most."""
    small = image.reduce(-(-max(image.size) // PAPER_PX))
    grey = np.asarray(small.convert("L"), np.float32)
    edge = raster.rim(np.ones(grey.shape, bool))
    ground = np.median(grey[edge])
    sheet = _sheet_on_table(grey, ground)
    if sheet is None and _edge_is_ink(grey, ground):
        ground = np.percentile(grey, 50, method="lower")
        edge = np.abs(grey - ground) < 2
    low, high = np.percentile(grey, (0.02, 99.98))
    light_ink = sheet is None and high - ground > 1.5 * (ground - low)
    even = sheet is None and np.mean(np.abs(grey[edge] - ground) <= 1) > 0.6

    darkness = np.zeros(image.size[::-1], np.float32)
    papers = []
    for channel, small_channel in zip(image.split(), small.split(), strict=True):
        pixels, coarse = np.asarray(channel, np.float32), np.asarray(small_channel, np.float32)
        if light_ink:
            pixels, coarse = 255 - pixels, 255 - coarse
        if even:
            level = float(np.median(coarse[edge]))
            np.maximum(darkness, np.abs(level - pixels) / max(level, 64), out=darkness)
        else:
            papers.append(_uneven_paper(coarse))
            paper = raster.resize(papers[-1], pixels.shape)
            np.maximum(darkness, (paper - pixels) / np.maximum(paper, 32), out=darkness)
    if papers:
        brightness = np.mean(papers, axis=0)
        sheet = brightness > 0.4 * brightness.max() if sheet is None else sheet
        darkness *= raster.resize(raster.shrink(sheet, 3), darkness.shape) > 0.99
    return darkness


def _edge_is_ink(grey: Array, ground: float) -> bool:
    """Whether the image was cropped to a frame or a boxy outline, so that its edge is a line."""
    inset = max(int(min(grey.shape) * WIDEST_STROKE / 2), 1)
    inner = grey[inset:-inset, inset:-inset]
    return inner.size > 0 and bool(np.median(inner[raster.rim(np.ones(inner.shape, bool))]) > ground + 60)


def _sheet_on_table(grey: Array, ground: float) -> Array | None:
    """The area of a large, convex, bright sheet with marks on it, if a darker ground surrounds one."""
    bright = np.percentile(grey, 90)
    if bright < ground + 30:
        return None
    parts = raster.label(grey > (2 * ground + bright) / 3)[0]
    sheet = raster.fill(parts == 1 + np.bincount(parts.ravel())[1:].argmax())
    inner = raster.shrink(sheet, 4)
    if not 0.15 < sheet.mean() < 0.93 or not inner.any():
        return None
    convex = sheet.sum() > 0.95 * raster.polygon_area(raster.convex_hull(sheet))
    marks = (ndimage.grey_closing(grey, 9) - grey)[inner] > 20
    return sheet if convex and 0.001 < marks.mean() < 0.3 and np.median(grey[inner]) > ground + 20 else None


def _uneven_paper(coarse: Array) -> Array:
    """The paper's brightness under the ink. Shadows stay, because they run out to the image's edge."""
    reach = int(WIDEST_STROKE * max(coarse.shape)) // 2 + 1
    # Continuing the edge outward keeps a narrow strip of table from looking like a stroke.
    closed = raster.shrink(raster.grow(np.pad(ndimage.uniform_filter(coarse, 3), reach, "edge"), reach), reach)
    closed = closed[reach:-reach, reach:-reach]
    brightest_beyond = [np.rot90(np.maximum.accumulate(np.rot90(closed, turns), axis=0), -turns) for turns in range(4)]
    basins = np.minimum.reduce(brightest_beyond)
    return np.where(basins > 1.3 * closed, basins, closed)


def full_strength(darkness: Array) -> Array:
    """`darkness` with the paper's grain at 0 and a firm line at 1."""
    rows = darkness[:: max(darkness.size // 250_000, 1)]
    noise = 1.05 * np.median(np.abs(rows[:, 3:] - rows[:, :-3])) if rows.shape[1] > 3 else 0
    grain = min(np.percentile(rows, 30) + 3 * noise, 0.15)
    marks = darkness[darkness > grain + max(FAINTEST_INK, min(3 * noise, 0.15))]
    if not len(marks):
        raise Unusable("is blank")
    # Weighting by darkness lets the lines outvote a large area of grain or of pale colour.
    marks = np.sort(marks[:: max(len(marks) // 100_000, 1)])
    weight = np.cumsum((marks - grain) ** 2)
    firm = marks[np.searchsorted(weight, 0.85 * weight[-1])]
    return ((darkness - grain) / (firm - grain)).clip(0, 1).astype(np.float32)
