"""Decide which enclosed areas are holes."""

from dataclasses import replace

import numpy as np

from ..frame import Array
from . import raster
from .drawing import Drawing
from .figure import Figure

#: A cell with this much ink on average is coloured in, so it is no hole.
TINTED = 0.08
#: Where most of a figure is coloured in, a blank cell is a hole even if the network gives it these odds.
SOLID_ODDS, SOLID_ODDS_IF_COLOURED = 0.5, 0.85
#: Two cells are twins if the mirror image of each covers this share of the other.
TWIN_OVERLAP = 0.7


def _twins(figure: Figure, area: Array) -> Array:
    """For each cell, the one that mirrors it from left to right, or else itself."""
    pairs = (figure.cells * len(area) + figure.cells[:, figure.opposite].astype(int))[figure.cells > 0]
    pairs, overlap = np.unique(pairs, return_counts=True)
    (cell, other), twins = np.divmod(pairs, len(area)), np.arange(len(area))
    alike = (other > 0) & (overlap > TWIN_OVERLAP * np.maximum(area[cell], area[other]))
    twins[cell[alike]] = other[alike]
    return twins


def open_holes(drawing: Drawing, solid: dict[str, Array]) -> Drawing:
    """`drawing` with its holes open, given for each view the network's probability that each cell is solid.

    The user's marks overrule the image's alpha, which overrules the network.
    """
    figures = {}
    for view, figure in drawing.figures.items():
        cells = figure.cells
        area = np.bincount(cells.ravel())
        tinted = figure.cell_means(np.minimum(figure.page.ink, 2 * TINTED)) > TINTED
        blank_share = area[1:][~tinted[1:]].sum() / figure.filled.sum()
        coloured = blank_share < 0.25 and area[1:][tinted[1:]].sum() > 0.25 * figure.filled.sum()
        odds = (solid[view] + solid[view][_twins(figure, area)]) / 2
        holes = (odds < (SOLID_ODDS_IF_COLOURED if coloured else SOLID_ODDS)) & ~tinted
        if not figure.pen_px:
            # In a filled silhouette nothing is an inner line, so blank is a hole.
            holes = ~tinted
        if figure.page.opaque is not None:
            holes = figure.cell_means(figure.page.opaque) < 0.5
        overruled = np.zeros_like(holes)
        for spot, is_hole in figure.marked_pixels(drawing.sketches[view].marks):
            holes[cells[spot]], overruled[cells[spot]] = is_hole, not is_hole
        figures[view] = figure.with_holes(holes)
        if overruled[1:].any():
            # The network would still take the line round a cell marked solid for the rim of a hole.
            rims = raster.grow(overruled[cells] & (cells > 0), int(figure.pen_px) + 3)
            figures[view] = replace(figures[view], page=figure.page.only(~rims))
    unchanged = all(figure is drawing.figures[view] for view, figure in figures.items())
    return drawing if unchanged else replace(drawing, figures=figures, without_holes=drawing)
