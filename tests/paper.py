"""Drawings for the tests. Strokes are in units in which the page reaches to 1.2."""

from pathlib import Path

import numpy as np
from orthosketch.engine import Sketch
from orthosketch.engine.frame import CANVAS_PITCH, CANVAS_RADIUS
from orthosketch.engine.sketches.drawing import prepare
from orthosketch.engine.sketches.holes import open_holes
from PIL import Image, ImageDraw

EXAMPLES = Path(__file__).parents[1] / "examples"


def example(name):
    return {path.stem: path for path in sorted((EXAMPLES / name).glob("*.png"))}


def oval(wide=1.0, high=1.0, at=(0, 0), start=0.0, end=2 * np.pi):
    angle = np.linspace(start, end, 120)
    return np.column_stack([wide * np.cos(angle), high * np.sin(angle)]) + at


def line(*points):
    return np.concatenate([np.linspace(points[k], points[k + 1], 20) for k in range(len(points) - 1)])


def box(wide=1.0, high=1.0, at=(0, 0)):
    return line((-wide, -high), (wide, -high), (wide, high), (-wide, high), (-wide, -high)) + at


def waist(x=0.6, depth=0.3):
    """A stroke that leaves the upright line at `x` and comes back to it."""
    z = np.linspace(-0.5, 0.5, 40)
    return np.column_stack([x - depth * np.cos(np.pi * z), z])


def hat(raised=0.0):
    """A drum with a wide brim at a height of -0.4, which may be `raised`."""
    z = raised - 0.4
    return (
        box(1, 0.03, (0, z)),
        box(0.55, (0.67 - z) / 2, (0, (0.73 + z) / 2)),
        box(0.5, (0.67 + z) / 2, (0, (z - 0.73) / 2)),
    )


def drawn(*strokes, size=512, pen=3):
    image = Image.new("L", (3 * size, 3 * size), 255)
    for stroke in strokes:
        points = (stroke * (1, -1) / 1.2 + 1) * 1.5 * size
        ImageDraw.Draw(image).line(points.ravel().tolist(), 0, 3 * pen, joint="curve")
    return image.reduce(3)


def pixels(*strokes, **options):
    return np.asarray(drawn(*strokes, **options))


def read(*strokes, image=None, **options):
    """Whether a point of the plane is solid if only marks make holes, and the outline's box."""
    placement = None if image is None else np.array([[2.4, 0, -1.2], [0, 2.4, -1.2]])
    drawing = prepare({"front": Sketch(image, placement, strokes=strokes, **options)})
    if drawing.sketches["front"].marks:
        drawing = open_holes(drawing, {"front": np.ones(drawing.figures["front"].cells.max() + 1)})
    outline, centre = drawing.canvas[1][0], drawing.centre[[0, 2]]

    def solid(*point):
        column, row = (((point - centre) / drawing.scale + CANVAS_RADIUS) / CANVAS_PITCH).astype(int)
        return bool(outline[row, column] < 0)

    positions = drawing.outlines()[0].positions * drawing.scale + centre
    return solid, np.array([positions.min(axis=0), positions.max(axis=0)])
