"""Drawings at a figure's full resolution, as graphs of cells with the truth about each, for the judge of holes."""

from typing import NamedTuple

import cv2
import numpy as np

from ..engine.frame import CANVAS_RADIUS, Array
from ..engine.sketches import raster
from ..engine.sketches.figure import Figure, figure_window
from ..engine.sketches.graph import Graph
from ..engine.sketches.ink import LINE, Page
from ..engine.sketches.rims import describe
from .lines import Edges, draw_lines
from .parts import Random
from .rays import Caster
from .records import sketch_camera
from .shapes import Recipe

#: These shares of the shapes are drawn from the top as well, with some edges left out, and by an unsteady hand.
TOP_SHARE, BROKEN_SHARE, BY_HAND_SHARE = 0.3, 0.3, 0.25
#: How many kinds of line are left out: none; the creases; all but the silhouette. The odds, when clean and by hand.
CLEAN_OMISSIONS, HAND_OMISSIONS = (0.92, 0.06, 0.02), (0.55, 0.3, 0.15)
#: The truth about a cell is the mean of this many rays.
RAYS_PER_CELL = 12


class Sample(NamedTuple):
    """One view. Its measures are kept in half precision."""

    graph: Graph
    solid: Array  #: for each node, the share of its rays that meet the shape


def _overshot(ink: Array, pen_px: int, rng: Random) -> Array:
    """`ink` with some of its straight runs carried on past their ends."""
    extra, share = np.zeros(ink.shape, np.uint8), rng.uniform(0, 0.4)
    for curve in raster.contours(ink > LINE):
        corners = cv2.approxPolyDP(curve, 2, True)[:, 0]
        for way in (1, -1):
            runs = corners - np.roll(corners, way, axis=0)
            lengths = np.linalg.norm(runs, axis=1, keepdims=True).clip(1)
            ends = corners + runs / lengths * (pen_px + rng.uniform(2, 9, lengths.shape))
            chosen = (lengths[:, 0] > 12) & (rng.random(len(runs)) < share)
            cv2.polylines(extra, list(np.stack([corners, ends], axis=1)[chosen].astype(np.int32)), False, (1,), pen_px)
    return np.maximum(ink, extra)


def _wobble(shape: tuple[int, ...], rng: Random) -> Array:
    """(2, rows, columns) how far a hand strays at each pixel: a drift and a tremor."""
    waves = ((6, rng.uniform(0, 5)), (int(rng.uniform(20, 60)), rng.uniform(0, 2)))
    noises = (rng.normal(0, size, (knots, knots, 2)).astype(np.float32) for knots, size in waves)
    drift, tremor = (cv2.resize(noise, shape[::-1], interpolation=cv2.INTER_CUBIC) for noise in noises)
    return np.moveaxis(drift + tremor, 2, 0)


def _lines(caster: Caster, edges: Edges, camera: Array, omitted: int, rng: Random) -> Array:
    """A line drawing of the canvas, smooth or aliased."""
    size = int(rng.uniform(420, 560))
    if omitted == 2:
        lines = raster.rim(caster.picture(camera, size, CANVAS_RADIUS)[0]).astype(np.float32)
    else:
        lines = np.maximum(*draw_lines(caster, edges, camera, 180 if omitted else rng.uniform(35, 58), size))
    ink = (rng.uniform(2, 3.2) * raster.blur(lines, 0.55)).clip(0, 1)
    return ink if rng.random() < 0.5 else (ink > 0.55).astype(np.float32)


def _sample(caster: Caster, edges: Edges, view: str, by_hand: bool, rng: Random) -> Sample | None:
    camera = sketch_camera(view, 1 if view == "top" else rng.choice((-1, 1), p=(0.8, 0.2)))
    ink = _lines(caster, edges, camera, rng.choice(3, p=HAND_OMISSIONS if by_hand else CLEAN_OMISSIONS), rng)
    if not (ink > LINE).any():
        return None
    to_source, shape = figure_window(raster.bounds(ink > LINE))
    to_shape = raster.affine(2 * CANVAS_RADIUS / len(ink), -CANVAS_RADIUS) @ to_source
    ink, shown = raster.warp(ink, to_source, shape), np.indices(shape, np.float32)[::-1]
    if by_hand:
        wider = rng.choice((0, 1, 1.5, 2), p=(0.45, 0.3, 0.15, 0.1))
        shown += _wobble(shape, rng)
        ink = _overshot(cv2.remap(ink, shown[0], shown[1], cv2.INTER_LINEAR), 2, rng)
        ink = raster.greatest(ink, raster.disc(wider))
    figure = Figure.trace(Page(ink), to_shape)
    if not (figure.pen_px and figure.cells.any()):
        return None
    graph, cells = describe(figure, view), figure.cells.ravel()
    pixels = np.flatnonzero(cells)
    pixels = pixels[np.argsort(cells[pixels], kind="stable")]
    counts = graph.areas[1:, None].astype(int)
    picked = pixels[counts.cumsum(axis=0) - 1 - rng.integers(counts, size=(len(counts), RAYS_PER_CELL))]
    across = raster.apply(to_shape, shown.reshape(2, -1)[:, picked.ravel()].T + 0.5)
    solid = np.append(0, caster.look(camera, across)[0].reshape(picked.shape).mean(axis=1)).astype(np.float32)
    return Sample(graph._replace(cells=graph.cells.astype(np.float16), links=graph.links.astype(np.float16)), solid)


def draw_samples(recipe: Recipe) -> list[Sample]:
    """The views of one shape that have cells."""
    rng, mesh = np.random.default_rng([recipe.seed, 1]), recipe.build()
    caster, edges, by_hand = Caster(mesh), Edges.of(mesh), rng.random() < BY_HAND_SHARE
    kept = rng.random(len(edges.ends)) > (rng.uniform(0, 0.04) if rng.random() < BROKEN_SHARE else 0)
    edges = Edges(edges.ends[kept], edges.wings[kept])
    views = ("front", "side", "top") if rng.random() < TOP_SHARE else ("front", "side")
    return [sample for view in views if (sample := _sample(caster, edges, view, by_hand, rng))]
