"""Find the figure among specks, captions and frames."""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree, distance

from ..frame import Array
from . import raster
from .images import Unusable

#: Marks this close together are one part, as a share of the drawing's size.
SAME_PART = 0.025
#: A separate part belongs to the figure if it spans this share of the main part's area.
SMALLEST_PART = 0.02
#: As shares of the drawing's size: the longest speck, and how far a stroke may stop short of a loose end.
SPECK, SHORT_OF = 0.012, 0.06
#: A stroke is under a roof and between walls if this share of it is.
COVERED = 0.9
#: A figure spans at least this many pixels.
SMALLEST_FIGURE_PX = 12


def without_frames(marked: Array) -> Array:
    """`marked` less any rectangle that runs round the page's edge with a drawing inside it."""
    parts, _ = raster.label(marked, diagonally=True)
    for index, window in enumerate(ndimage.find_objects(parts), 1):
        part = parts[window] == index
        if (np.array(part.shape) < 0.88 * np.array(marked.shape)).any():
            continue
        band = max(min(part.shape) // 25, 1)
        sides = [np.rot90(part, turns)[:band].any(axis=0).mean() for turns in range(4)]
        inside = marked[window] & ~part
        plain = part[band:-band, band:-band].sum() < 0.3 * part.sum()
        if min(sides) > 0.97 and plain and inside.any() and _spans_a_figure(inside, 0.3 * min(part.shape)):
            marked = marked & (parts != index)
    return marked


def _spans_a_figure(marked: Array, least_px: float) -> bool:
    windows = ndimage.find_objects(raster.label(marked, diagonally=True)[0])
    return any(max(marked[window].shape) > least_px for window in windows)


def is_writing(marked: Array, figure_px: float) -> bool:
    """Whether a part is a row of small letters."""
    windows = ndimage.find_objects(raster.label(marked, diagonally=True)[0])
    tallest = max(min(marked[window].shape) for window in windows)
    return tallest < 0.15 * figure_px and len(windows) >= 3 and max(marked.shape) > 1.8 * min(marked.shape)


def find_figure(marked: Array) -> Array:
    """The area that holds the figure and nothing else."""
    marked = without_frames(marked)
    pieces, _ = raster.label(marked, diagonally=True)
    lengths = np.array([0] + [max(pieces[window].shape) for window in ndimage.find_objects(pieces)])
    if lengths.max() < max(SMALLEST_FIGURE_PX, 0.015 * max(marked.shape)):
        raise Unusable("holds no outline, only dots or smudges" if marked.any() else "is blank")
    # Specks and letters must not form a bridge, so only the longer pieces are joined.
    long = (lengths > 0.1 * lengths.max())[pieces]
    size = np.ptp(raster.bounds(long), axis=0).max()
    reach = max(round(SAME_PART * size / 2), 1)
    parts, count = raster.label(raster.fill(raster.grow(long, reach)))
    windows = ndimage.find_objects(parts)
    spans = np.array([np.prod(parts[window].shape) for window in windows])
    main = int(spans.argmax())
    figure_px = max(parts[windows[main]].shape)
    kept = np.zeros(count + 1, bool)
    for index, window in enumerate(windows):
        part = marked[window] & (parts[window] == index + 1)
        kept[index + 1] = index == main or _belongs(part, spans[index] / spans[main], figure_px, reach)
    figure = kept[parts]
    # Short pieces count if they touch the figure's surroundings and are larger than a speck.
    strokes = (lengths > SPECK * size)[pieces]
    own = strokes & raster.meeting(pieces, figure)
    if (strokes & ~own).any():
        own |= _links(own, strokes & ~own, size, reach)
        # The outline's gaps are not closed yet, so what is inside it is told by the strokes round it.
        covered, underlined = _hemmed_in(own)
        own |= strokes & raster.meeting(pieces, covered & underlined)
        own |= _chained(own, strokes & ~own, covered, size, reach)
    return raster.grow(own, 2) | raster.shrink(figure, reach + 1)


def _hemmed_in(marked: Array) -> tuple[Array, Array]:
    """The pixels that have a mark to the left, to the right and above, and those that have one below."""
    below, *others = (np.rot90(np.logical_or.accumulate(np.rot90(marked, turns)), -turns) for turns in range(4))
    return np.logical_and.reduce(others), below


def _chained(own: Array, others: Array, covered: Array, size: float, reach: int) -> Array:
    """Those of the `others` that lead on from the figure's `own` strokes, like steps, or are `covered` by them."""
    groups = raster.label(raster.grow(others, reach // 2 + 1))[0] * others
    near, found = raster.grow(own, reach), np.zeros_like(others)
    for index, window in enumerate(ndimage.find_objects(groups), 1):
        part = groups[window] == index
        belongs = near[window][part].any() or covered[window][part].mean() > COVERED
        found[window] |= part & (belongs and max(part.shape) > SHORT_OF * size and not is_writing(part, size))
    return found


def _links(own: Array, others: Array, size: float, reach: int) -> Array:
    """Those of the `others` that carry an outline on from one loose end of the figure's `own` strokes to another."""
    ends = raster.tips(own, reach + 2)
    groups, count = raster.label(raster.grow(others, reach))
    linking = np.zeros(count + 1, bool)
    for index, window in enumerate(ndimage.find_objects(groups), 1):
        part = others[window] & (groups[window] == index)
        tree = KDTree(np.argwhere(part) + [span.start for span in window])
        gaps = tree.query(ends, distance_upper_bound=size * (SAME_PART if is_writing(part, size) else SHORT_OF))[0]
        near, gaps = ends[np.isfinite(gaps)], gaps[np.isfinite(gaps)]
        linking[index] = (gaps + gaps[:, None] < distance.cdist(near, near)).any()
    return others & linking[groups]


def _belongs(part: Array, share: float, figure_px: float, reach: int) -> bool:
    """Whether a part that stands apart from the main one is a body of its own or a long, bent stroke."""
    if share < SMALLEST_PART or is_writing(part, figure_px):
        return False
    body = raster.shrink(np.pad(raster.fill(raster.grow(part, reach)), 1), reach + max(round(0.015 * figure_px), 2))
    return bool(body.sum() > 0.1 * part.size) or min(part.shape) > 0.2 * figure_px
