"""`orthosketch evaluate`: reconstruct drawings of known meshes, and score them."""

import zlib
from collections import defaultdict
from dataclasses import astuple, dataclass, fields
from functools import partial
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image

from ..engine import pipeline
from ..engine.data import EmptyShapeError, Mesh, Options, OrthosketchError, Sketch
from ..engine.frame import CANVAS_PITCH, CANVAS_RADIUS, Array
from ..engine.isosurface import isosurface
from ..engine.sketches.drawing import Drawing, prepare
from ..engine.sketches.images import read_image
from .by_eye import by_eye
from .drawings import line_drawing
from .pictures import shaded
from .processes import mapped
from .retrieval import Library
from .score import Score, score, silhouette_gap
from .shaky import shaky
from .shapes import find_meshes, load_mesh, normalise

TILE_PX = 200
#: For a shape that came out empty.
NO_SCORE = Score(*[np.nan] * len(fields(Score)))
#: Each column's heading and decimals.
COLUMNS = {
    "Chamfer": 4,
    "F-score": 3,
    "normal angle": 1,
    "Hausdorff": 3,
    "depth error": 3,
    "volumetric": 3,
    "silhouette px": 2,
}


@dataclass(frozen=True)
class Trial:
    """What is scored."""

    subsets: tuple[tuple[str, ...], ...]
    sketches: Path | None = None  #: with no folder, the meshes are drawn here
    shaky: bool = False
    method: str = "pipeline"  #: or "preview", "hull" or "retrieval"
    snap: bool = True
    model: Path | None = None
    by_eye: bool = False
    line_up: bool = True


@dataclass(frozen=True)
class Outcome:
    mesh: Path
    views: tuple[str, ...]
    score: Score
    silhouette_px: float
    solid: bool  #: closed, manifold, and with every part facing outward
    pictures: list[Image.Image]  #: the result and the reference


def visual_hull(drawing: Drawing) -> Mesh:
    """The filled outlines, extruded and intersected."""
    front, side, top = drawing.canvas[1][:, ::2, ::2]
    hull = np.maximum(np.maximum(front[:, None], side[:, :, None]), top)
    origin = np.full(3, -1.5 * CANVAS_PITCH - CANVAS_RADIUS)
    return isosurface(np.pad(hull, 1, constant_values=1), origin, 2 * CANVAS_PITCH)


def _is_solid(mesh: Mesh) -> bool:
    whole = trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)
    part = trimesh.graph.connected_component_labels(whole.face_adjacency, len(mesh.faces))
    outward = (np.bincount(part, np.linalg.det(whole.triangles)) > 0).all()
    return bool(whole.is_watertight and whole.is_winding_consistent and outward)


def _image(path: Path, reference: Mesh, view: str, trial: Trial) -> Path | Array:
    image = trial.sketches / f"{path.stem}-{view}.png" if trial.sketches else line_drawing(reference, view)
    rng = np.random.default_rng(zlib.crc32(f"{path.stem}{view}".encode()))
    for redraw in [by_eye] * trial.by_eye + [shaky] * trial.shaky:
        image = redraw(np.asarray(read_image(image).convert("L")), rng)
    return image


def _result(drawing: Drawing, trial: Trial, library: Library | None) -> Mesh:
    if library:
        return library.nearest(drawing)
    if trial.method == "hull":
        return visual_hull(drawing)
    method = pipeline.preview if trial.method == "preview" else pipeline.run
    return method(drawing, Options(trial.snap, line_up=trial.line_up), trial.model)


def _attempt(path: Path, views: tuple[str, ...], trial: Trial, library: Library | None) -> Outcome:
    reference = normalise(load_mesh(path))
    try:
        result = _result(
            prepare({view: Sketch(_image(path, reference, view, trial)) for view in views}), trial, library
        )
    except EmptyShapeError:
        pictures = [Image.new("RGB", (TILE_PX, TILE_PX), "white"), shaded(reference, TILE_PX)]
        return Outcome(path, views, NO_SCORE, np.nan, False, pictures)
    except OrthosketchError as error:
        raise OrthosketchError(f"{path.stem}: {error}") from None
    pictures = [shaded(mesh, TILE_PX) for mesh in (result, reference)]
    return Outcome(
        path, views, score(result, reference), silhouette_gap(result, reference, views), _is_solid(result), pictures
    )


def evaluate(meshes: Path, trial: Trial, workers: int, library: Path | None = None) -> list[Outcome]:
    """One outcome per subset of views and mesh."""
    if (trial.method == "retrieval") != (library is not None):
        raise OrthosketchError("--method retrieval and --library go together.")
    outcomes, paths = [], find_meshes(meshes)
    for views in trial.subsets:
        choices = Library.of(library, views, workers) if library else None
        outcomes += mapped(
            partial(_attempt, views=views, trial=trial, library=choices), paths, workers, " + ".join(views)
        )
    return outcomes


def table(outcomes: list[Outcome]) -> str:
    """Mean scores by subset of views and by category, which is a mesh's folder, in Markdown."""
    groups: dict[tuple[str, ...], dict[str, list[Outcome]]] = defaultdict(lambda: defaultdict(list))
    for outcome in outcomes:
        groups[outcome.views][outcome.mesh.parent.name].append(outcome)
    lines = [f"| views | category | shapes | {' | '.join(COLUMNS)} | solids |", "|---" * (len(COLUMNS) + 4) + "|"]
    for views, categories in groups.items():
        for name, group in (*categories.items(), ("all", [one for one in outcomes if one.views == views])):
            means = np.nanmean([(*astuple(outcome.score), outcome.silhouette_px) for outcome in group], axis=0)
            cells = " | ".join(f"{mean:.{decimals}f}" for mean, decimals in zip(means, COLUMNS.values(), strict=True))
            lines.append(
                f"| {' + '.join(views)} | {name} | {len(group)} | {cells} | {sum(one.solid for one in group)} |"
            )
    empty = [f"{one.mesh.stem} ({' + '.join(one.views)})" for one in outcomes if np.isnan(one.score.chamfer)]
    if empty:
        lines += ["", f"Empty, and left out of the means: {', '.join(empty)}."]
    return "\n".join(lines)
