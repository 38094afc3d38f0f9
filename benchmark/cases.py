"""What the benchmark works on. The shapes are random, from seeds that nothing else uses."""

import io
from dataclasses import dataclass

import numpy as np
import trimesh
from PIL import Image

from ..engine.data import Mesh, Sketch
from ..engine.frame import VIEWS, Array
from ..training.drawings import line_drawing
from ..training.parts import prism
from ..training.shapes import Recipe

SEED = 2027


@dataclass(frozen=True)
class Case:
    name: str
    mesh: Mesh
    images: dict[str, bytes]


def _file(pixels: Array, kind: str = "PNG", side: int = 512) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).resize((side, side)).save(file, kind)
    return file.getvalue()


def shapes() -> list[Case]:
    """Thin to bulky, with one to three views."""
    cases = []
    for name, views in (("flyer", 3), ("seat", 2), ("cartoon", 2), ("cartoon", 1), ("vessel", 3), ("cube", 3)):
        mesh = prism() if name == "cube" else Recipe(name, SEED, False, True).build()
        images = {view: _file(line_drawing(mesh, view)) for view in VIEWS[:views]}
        cases.append(Case(f"{name}, {views} view{'s' * (views > 1)}", mesh, images))
    return cases


def scan(case: Case, megapixels: float) -> Sketch:
    """The front view as a large JPEG."""
    return Sketch(_file(line_drawing(case.mesh, "front"), "JPEG", round(1000 * megapixels**0.5)))


def oval(wide: float = 1, high: float = 0.8) -> Array:
    angle = np.linspace(0, 2 * np.pi, 200)
    return np.column_stack([wide * np.cos(angle), high * np.sin(angle)])


def scribble(strokes: int) -> Sketch:
    """An oval with short strokes inside."""
    rng = np.random.default_rng(SEED)
    inner = rng.uniform(-0.5, 0.5, (strokes - 1, 1, 2)) + rng.normal(0, 0.005, (strokes - 1, 20, 2)).cumsum(axis=1)
    return Sketch(strokes=(oval(), *inner))


def ball(vertices: int) -> Mesh:
    """A sphere of radius 0.85, which is a fifth off `oval`."""
    rings = round((vertices / 2) ** 0.5)
    sphere = trimesh.creation.uv_sphere(0.85, (rings + 2, rings))
    return Mesh(np.asarray(sphere.vertices), np.asarray(sphere.faces))
