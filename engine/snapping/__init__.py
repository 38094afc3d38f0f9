"""Pull a mesh's silhouettes onto the drawn outlines."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..data import Mesh, Outline
from ..frame import Array
from ..topology import Wiring, face_areas
from .deformation import Deformer
from .handles import Handles, all_handles
from .planes import keep_flat
from .polishing import polish, without_ripples


class Level(NamedTuple):
    """One scale of snapping, in shape units."""

    cell: float  #: the deformation's
    reaches: tuple[float, ...]  #: for each round, how far a handle may reach
    settled: float = 0  #: the rounds end early once the largest pull is below this


#: A larger surface than this gets larger cells, which bounds the time.
USUAL_AREA = 5.0
COARSE, FINE_CELL, FINE_REACH = Level(0.16, (0.06,)), 0.05, 0.035
#: A mesh is adrift unless this share of the outlines lies this near to its silhouettes, in shape units.
IN_PLACE_SHARE, IN_PLACE = 0.5, 0.01
#: How far the last handles reach, in shape units.
POLISH_REACHES = (0.04, 0.03, 0.02)
#: In a fresh reconstruction, a handle that pulls outward by this much holds half as firmly, in shape units.
DOUBTFUL_PULL = 0.0025
#: It keeps this share of its grip, with which a long stretch of outline still moves a broad form.
LEAST_GRIP = 0.1
#: It comes no nearer than this to an outline that trembles, in shape units, or straight edges would tremble too.
SLACK = 0.007


def largest_pull(handles: list[Handles], freedom: Array | None = None) -> float:
    """How far the handles that may move still have to go, leaving out a few strays."""
    pulls = np.concatenate([np.abs(h.offsets) * (1 if freedom is None else freedom[h.vertices]) for h in handles])
    return float(np.percentile(pulls, 98)) if len(pulls) else 0.0


def pull(mesh: Mesh, wiring: Wiring, outlines: list[Outline], level: Level, freedom: Array | None = None) -> Mesh:
    """`mesh` after the rounds of matching and deforming of one `level`."""
    deformer = None
    for reach in level.reaches:
        handles = all_handles(mesh, wiring, outlines, reach)
        if largest_pull(handles, freedom) <= level.settled:
            break
        deformer = deformer or Deformer(mesh, wiring, level.cell, freedom)
        mesh = Mesh(mesh.vertices + deformer.displacement(handles), mesh.faces)
    return mesh


def share_in_place(handles: list[Handles]) -> float:
    """How much of the outlines the silhouettes already meet."""
    shares = [h.reached * h.weights[np.abs(h.offsets) < IN_PLACE].sum() / (h.weights.sum() + 1e-12) for h in handles]
    return float(np.mean(shares))


def _doubted(handles: Handles) -> Handles:
    """All that sticks out of an outline is wrong, but only one point on each ray has to reach it."""
    grip = 1 / (1 + (handles.offsets.clip(0) / DOUBTFUL_PULL) ** 2)
    return replace(handles, weights=handles.weights * grip.clip(LEAST_GRIP))


def _slack_handles(mesh: Mesh, wiring: Wiring, outlines: list[Outline], reach: float) -> list[Handles]:
    return [
        replace(handles, offsets=handles.offsets - outline.trembles * handles.offsets.clip(-SLACK, SLACK))
        for outline, handles in zip(outlines, all_handles(mesh, wiring, outlines, reach), strict=True)
    ]


def snap(mesh: Mesh, wiring: Wiring, outlines: list[Outline]) -> Mesh:
    """A fresh reconstruction, which is already close, with only its positions changed. See also `refine`."""
    coarser = max(np.linalg.norm(face_areas(mesh), axis=1).sum() / USUAL_AREA, 1) ** 0.5
    handles = _slack_handles(mesh, wiring, outlines, FINE_REACH)
    # A mesh that is in place lacks only tips and ledges. The coarse level would drag whole walls out to reach them.
    if share_in_place(handles) < IN_PLACE_SHARE:
        mesh = pull(mesh, wiring, outlines, COARSE._replace(cell=COARSE.cell * coarser))
        handles = _slack_handles(mesh, wiring, outlines, FINE_REACH)
    moves = Deformer(mesh, wiring, FINE_CELL * coarser).displacement([_doubted(view) for view in handles])
    mesh = bent = Mesh(mesh.vertices + moves, mesh.faces)
    for reach in POLISH_REACHES:
        mesh = polish(mesh, wiring, _slack_handles(mesh, wiring, outlines, reach))
    return keep_flat(without_ripples(mesh, bent, wiring), wiring, outlines)
