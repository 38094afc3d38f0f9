"""Snap any mesh to a drawing, which may be far from it or show only a part of it."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from ..data import Mesh, OrthosketchError, Outline, Reconstruction, SnapOptions, unit
from ..frame import VIEW_AXES, Array
from ..sketches.drawing import Drawing, outline_of
from ..sketches.strokes import resample
from .deformation import Deformer
from .handles import Handles, find_handles
from .silhouette import silhouette_vertices

#: Coarse to fine, for a mesh whose longest side is 2: the deformation's cell and how far a handle may reach.
LEVELS = ((0.3, 0.7), (0.15, 0.35), (0.08, 0.16), (0.045, 0.06))
MOST_ROUNDS = 5
#: A level is finished when the largest pull left is this share of its cell.
SETTLED = 0.12
#: A drawing whose box covers less than this share of the mesh's shows only a part of it.
WHOLE = 0.4
SAMPLE_SPACING = 0.004


def _open_stroke(mesh: Mesh, view: str, stroke: Array) -> Outline:
    """A stroke that encloses nothing. Its outer side is the one that fits the silhouette better."""
    points = resample(stroke, SAMPLE_SPACING)
    ahead = np.pad(points, ((4, 4), (0, 0)), "edge")
    normals = unit((ahead[8:] - ahead[:-8])[:, ::-1] * (1, -1))
    rim, directions = silhouette_vertices(mesh, view)
    tree = KDTree(np.hstack([mesh.vertices[rim][:, VIEW_AXES[view]], 0.2 * directions]))
    sign = min((1, -1), key=lambda sign: tree.query(np.hstack([points, 0.2 * sign * normals]))[0].mean())
    return Outline(view, points, sign * normals, partial=True)


def _joined(parts: list[Outline]) -> Outline:
    positions, normals = (np.vstack([getattr(part, name) for part in parts]) for name in ("positions", "normals"))
    return replace(parts[0], positions=positions, normals=normals)


def _outlines(mesh: Mesh, drawing: Drawing, centre: Array, scale: float) -> list[Outline]:
    """The drawing's outlines in the units of `mesh`, whose point p lies at `centre + scale * p` on the planes."""
    outlines = {}
    for view, figure in drawing.figures.items():
        axes, sketch = list(VIEW_AXES[view]), drawing.sketches[view]
        if sketch.image is None and not figure.cells.any():
            outlines[view] = _joined([_open_stroke(mesh, view, (s - centre[axes]) / scale) for s in sketch.strokes])
        else:
            drawn = outline_of(view, figure.distance, figure.to_source)
            positions = (drawn.positions - centre[axes]) / scale
            partial = np.ptp(positions, axis=0).prod() < WHOLE * np.ptp(mesh.vertices[:, axes], axis=0).prod()
            outlines[view] = Outline(view, positions, drawn.normals, bool(partial))
    if drawing.notes or any(outline.partial for outline in outlines.values()):
        return list(outlines.values())
    # Whole views that roughly agree share out their differences, as they do in a reconstruction.
    shift = (drawing.centre - centre) / scale
    return [
        replace(
            outline,
            positions=outline.positions * drawing.scale / scale + shift[list(VIEW_AXES[outline.view])],
        )
        for outline in drawing.outlines()
    ]


def _with_mirror_image(outline: Outline, mirror_x: float) -> list[Outline]:
    if outline.view == "side":
        return [outline]
    positions = outline.positions * (-1, 1) + (2 * mirror_x, 0)
    return [outline, replace(outline, positions=positions, normals=outline.normals * (-1, 1))]


def _largest_pull(handles: list[Handles], freedom: Array) -> float:
    pulls = np.concatenate([np.abs(part.offsets) * freedom[part.vertices] for part in handles])
    return float(np.percentile(pulls, 98)) if len(pulls) else 0.0


def _near_strokes(mesh: Mesh, outlines: list[Outline]) -> Array:
    """Per vertex, from 1 where partial strokes take hold to 0 a little way off."""
    handles = [find_handles(mesh, outline, LEVELS[0][1]) for outline in outlines]
    held = np.concatenate([part.vertices for part in handles])
    if not len(held):
        return np.zeros(len(mesh.vertices))
    fade = 0.2 + 1.2 * _largest_pull(handles, np.ones(len(mesh.vertices)))
    away = KDTree(mesh.vertices[np.unique(held)]).query(mesh.vertices, distance_upper_bound=fade)[0]
    return (1 - np.minimum(away / fade, 1) ** 2) ** 2


def _unreached(mesh: Mesh, outline: Outline) -> bool:
    reached = replace(outline, partial=True)
    return len(find_handles(mesh, reached, LEVELS[2][1]).vertices) < 0.9 * len(outline.positions)


def refine(mesh: Mesh, drawing: Drawing, options: SnapOptions) -> Reconstruction:
    """`mesh`, in plane coordinates, with its silhouettes pulled onto the drawing. Only positions change."""
    if not len(mesh.faces) or not np.isfinite(mesh.vertices).all() or not np.ptp(mesh.vertices, axis=0).any():
        raise OrthosketchError("The mesh has no surface to snap.")
    low, high = mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
    centre, scale = (low + high) / 2, float((high - low).max() / 2)
    start = moved = Mesh((mesh.vertices - centre) / scale, mesh.faces)
    drawn = outlines = _outlines(start, drawing, centre, scale)
    if options.symmetric:
        outlines = [both for one in drawn for both in _with_mirror_image(one, -centre[0] / scale)]
    freedom = np.ones(len(mesh.vertices)) if options.freedom is None else options.freedom
    if all(outline.partial for outline in outlines):
        freedom = freedom * _near_strokes(start, outlines)
    if not any(len(find_handles(start, outline, LEVELS[0][1]).vertices) for outline in outlines):
        raise OrthosketchError("No outline is near the mesh's silhouette: move the mesh onto the sketches first.")

    for cell, reach in LEVELS:
        deformer = None
        for _ in range(MOST_ROUNDS):
            handles = [find_handles(moved, outline, reach) for outline in outlines]
            if _largest_pull(handles, freedom) < SETTLED * cell:
                break
            deformer = deformer or Deformer(moved, cell * options.stiffness, freedom)
            moved = Mesh(moved.vertices + deformer.displacement(handles), mesh.faces)
    notes = [
        f"Part of the {outline.view} outline was not reached; a new hole or limb needs Reconstruct from Sketches."
        for outline in drawn
        if options.freedom is None and _unreached(moved, outline)
    ]
    shift = options.strength * scale * (moved.vertices - start.vertices)
    return Reconstruction(mesh.vertices + shift, mesh.faces, tuple(notes))
