"""Draw the bundled example sketches. They are free curves, and no mesh lies behind them."""

from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from scipy.interpolate import CubicSpline

SIZE_PX, RADIUS, PEN_PX, OVERSAMPLING = 640, 1.2, 4, 3


def curve(*numbers: float, closed: bool = False) -> np.ndarray:
    """A smooth stroke through the points (x0, y0, x1, y1, ...)."""
    points = np.reshape(numbers + numbers[:2] * closed, (-1, 2))
    along = np.cumsum([0, *np.linalg.norm(np.diff(points, axis=0), axis=1) ** 0.5])
    return CubicSpline(along, points, bc_type="periodic" if closed else "natural")(np.linspace(0, along[-1], 160))


def line(*numbers: float) -> np.ndarray:
    points = np.reshape(numbers, (-1, 2))
    return np.concatenate([np.linspace(a, b, 30) for a, b in pairwise(points)])


def oval(x: float, y: float, wide: float, high: float) -> np.ndarray:
    angle = np.linspace(0, 2 * np.pi, 120)
    return np.column_stack([x + wide * np.cos(angle), y + high * np.sin(angle)])


def box(left: float, bottom: float, right: float, top: float) -> np.ndarray:
    return line(left, bottom, right, bottom, right, top, left, top, left, bottom)


def both(*strokes: np.ndarray) -> list[np.ndarray]:
    return [stroke * (side, 1) for stroke in strokes for side in (1, -1)]


_POT = [
    *both(
        curve(0.38, -0.55, 0.58, -0.35, 0.62, -0.08, 0.52, 0.18, 0.34, 0.33),
        curve(0.34, 0.33, 0.22, 0.41, 0.05, 0.45),
    ),
    line(-0.38, -0.55, 0.38, -0.55),
    line(-0.34, 0.33, 0.34, 0.33),
    oval(0, 0.51, 0.08, 0.07),
]
SKETCHES = {
    "teapot": {
        "front": [
            *_POT,
            curve(-0.6, -0.3, -0.8, -0.17, -0.9, 0.08, -1.03, 0.28),
            curve(-0.61, -0.02, -0.72, 0.04, -0.79, 0.19, -0.87, 0.29),
            line(-1.03, 0.28, -0.87, 0.29),
            curve(0.48, 0.23, 0.76, 0.29, 0.98, 0.1, 0.88, -0.22, 0.56, -0.38),
            curve(0.56, 0.11, 0.74, 0.16, 0.86, 0.06, 0.79, -0.14, 0.61, -0.25),
        ],
        "side": [
            *_POT,
            curve(
                0.065,
                0.22,
                0,
                0.29,
                -0.065,
                0.22,
                -0.065,
                -0.05,
                -0.065,
                -0.31,
                0,
                -0.38,
                0.065,
                -0.31,
                0.065,
                -0.05,
                closed=True,
            ),
        ],
        "top": [
            *(oval(0, 0, size, size) for size in (0.62, 0.34, 0.08)),
            curve(-0.6, 0.14, -0.8, 0.09, -0.97, 0.065, -1.03, 0, -0.97, -0.065, -0.8, -0.09, -0.6, -0.14),
            curve(0.48, 0.065, 0.7, 0.065, 0.92, 0.06, 0.98, 0, 0.92, -0.06, 0.7, -0.065, 0.48, -0.065),
        ],
    },
    "pig": {
        "front": [
            oval(0, 0.05, 0.52, 0.5),
            oval(0, -0.02, 0.16, 0.13),
            *both(
                oval(0.19, 0.22, 0.025, 0.03),
                curve(0.15, 0.53, 0.25, 0.66, 0.37, 0.7, 0.41, 0.57, 0.38, 0.39),
                curve(0.12, -0.44, 0.14, -0.62, 0.19, -0.7, 0.31, -0.7, 0.36, -0.61, 0.39, -0.28),
            ),
        ],
        "side": [
            curve(
                -0.8,
                0.12,
                -0.6,
                0.38,
                -0.2,
                0.53,
                0.35,
                0.53,
                0.8,
                0.35,
                0.96,
                0.02,
                0.78,
                -0.3,
                0.1,
                -0.45,
                -0.55,
                -0.35,
                -0.8,
                -0.15,
            ),
            curve(-0.8, 0.12, -0.95, 0.11, -1, -0.02, -0.95, -0.14, -0.8, -0.15),
            oval(-0.6, 0.2, 0.025, 0.03),
            curve(-0.52, 0.42, -0.54, 0.59, -0.49, 0.7, -0.37, 0.62, -0.31, 0.5),
            curve(-0.48, -0.37, -0.45, -0.61, -0.4, -0.7, -0.27, -0.7, -0.22, -0.61, -0.19, -0.44),
            curve(0.39, -0.42, 0.43, -0.61, 0.48, -0.7, 0.61, -0.7, 0.66, -0.61, 0.72, -0.33),
        ],
    },
    "chair": {
        "front": [
            box(-0.5, -0.16, 0.5, -0.04),
            *both(box(0.37, -1, 0.48, -0.16), box(0.37, -0.04, 0.48, 1)),
            box(-0.37, 0.72, 0.37, 0.95),
            box(-0.37, 0.3, 0.37, 0.46),
        ],
        "side": [
            box(-0.52, -0.16, 0.46, -0.04),
            box(-0.48, -1, -0.37, -0.16),
            box(0.35, -1, 0.46, -0.16),
            line(0.35, -0.04, 0.43, 1, 0.54, 1, 0.46, -0.04),
        ],
    },
}


def render(strokes: list[np.ndarray], seed: int = 0) -> Image.Image:
    """The strokes with a slight waver."""
    phase = np.random.default_rng(seed).uniform(0, 6, 2)
    side = SIZE_PX * OVERSAMPLING
    image = Image.new("L", (side, side), 255)
    for stroke in strokes:
        wavering = stroke + 0.003 * np.sin(7 * stroke[:, ::-1] + phase)
        points = (wavering * (1, -1) / RADIUS + 1) * side / 2
        ImageDraw.Draw(image).line(points.ravel().tolist(), 20, PEN_PX * OVERSAMPLING, joint="curve")
    return image.reduce(OVERSAMPLING)


if __name__ == "__main__":
    for name, views in SKETCHES.items():
        folder = Path(__file__).with_name(name)
        folder.mkdir(exist_ok=True)
        for number, (view, strokes) in enumerate(views.items()):
            render(strokes, number).save(folder / f"{view}.png", optimize=True)
    sheet = Image.new("L", (2 * SIZE_PX, SIZE_PX + 40), 255)
    for column, (view, strokes) in enumerate(SKETCHES["pig"].items()):
        sheet.paste(render(strokes), (column * SIZE_PX, 0))
        ImageDraw.Draw(sheet).text(((column + 0.5) * SIZE_PX, SIZE_PX - 40), view, 20, anchor="mm", font_size=36)
    sheet.save(Path(__file__).with_name("sheet.png"), optimize=True)
