"""Snap any mesh to a drawing, which may be far from it or show only a part of it."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from ..data import Mesh, OrthosketchError, Outline, Reconstruction, SnapOptions, unit
from ..frame import VIEW_AXES, Array
from ..sketches.drawing import Drawing, outline_of
from ..sketches.strokes import resample
from ..symmetry import twins
from ..topology import Wiring
from . import IN_PLACE_SHARE, Level, largest_pull, pull, share_in_place
from .creases import crease_moves
from .handles import Handles, all_handles, joined
from .silhouette import silhouette_vertices

#: Coarse to fine, for a mesh whose longest side is 2.
LEVELS = tuple(
    Level(cell, (reach,) * rounds, 0.12 * cell)
    for cell, reach, rounds in ((0.3, 0.7, 5), (0.15, 0.35, 4), (0.08, 0.16, 4), (0.045, 0.06, 4))
)
FARTHEST, NEAR = LEVELS[0].reaches[0], LEVELS[2].reaches[0]
#: A drawing whose box covers less than this share of the mesh's shows only a part of it.
WHOLE = 0.4
SAMPLE_SPACING = 0.004


def _open_stroke(rim: KDTree, view: str, stroke: Array) -> Outline:
    """A stroke that encloses nothing. Its outer side is the one that fits the silhouette better."""
    points = resample(stroke, SAMPLE_SPACING)
    ahead = np.pad(points, ((4, 4), (0, 0)), "edge")
    normals = unit((ahead[8:] - ahead[:-8])[:, ::-1] * (1, -1))
    sign = min((1, -1), key=lambda sign: rim.query(np.hstack([points, 0.2 * sign * normals]))[0].mean())
    return Outline(view, points, sign * normals, partial=True)


def _as_one(parts: list[Outline]) -> Outline:
    positions, normals = (np.vstack([getattr(part, name) for part in parts]) for name in ("positions", "normals"))
    return replace(parts[0], positions=positions, normals=normals)


def _fitted(drawing: Drawing, centre: Array, scale: float) -> list[Outline]:
    """The outlines that a reconstruction lies on."""
    shift = (drawing.centre - centre) / scale
    return [
        replace(outline, positions=outline.positions * drawing.scale / scale + shift[list(VIEW_AXES[outline.view])])
        for outline in drawing.outlines()
    ]


def _outlines(mesh: Mesh, wiring: Wiring, drawing: Drawing, centre: Array, scale: float) -> list[Outline]:
    """The drawing's outlines in the units of `mesh`, whose point p lies at `centre + scale * p` on the planes."""
    outlines = {}
    for view, figure in drawing.figures.items():
        axes, sketch = list(VIEW_AXES[view]), drawing.sketches[view]
        if sketch.image is None and not (figure.as_drawn or figure).cells.any():
            _, positions, directions = silhouette_vertices(mesh, wiring, view)
            rim = KDTree(np.hstack([positions, 0.2 * directions]))
            outlines[view] = _as_one([_open_stroke(rim, view, (s - centre[axes]) / scale) for s in sketch.strokes])
        else:
            drawn = outline_of(view, figure, figure.to_source)
            positions = (drawn.positions - centre[axes]) / scale
            partial = np.ptp(positions, axis=0).prod() < WHOLE * np.ptp(mesh.vertices[:, axes], axis=0).prod()
            outlines[view] = Outline(view, positions, drawn.normals, bool(partial))
    chosen = list(outlines.values())
    if any(outline.partial for outline in chosen):
        return chosen
    # Whole views that roughly agree share out their differences, as they do in a reconstruction.
    chosen = chosen if drawing.at_odds else _fitted(replace(drawing, warps={}), centre, scale)
    if drawing.warps:
        # Only a mesh that was built midway stays there. Any other would follow a redrawn part just halfway.
        lined_up = _fitted(drawing, centre, scale)
        ours, theirs = (share_in_place(all_handles(mesh, wiring, one, NEAR)) for one in (lined_up, chosen))
        chosen = lined_up if ours > max(theirs, IN_PLACE_SHARE) else chosen
    return chosen


def _with_mirror_image(outline: Outline, mirror_x: float) -> list[Outline]:
    if outline.view == "side":
        return [outline]
    positions = outline.positions * (-1, 1) + (2 * mirror_x, 0)
    return [outline, replace(outline, positions=positions, normals=outline.normals * (-1, 1))]


def _near_strokes(mesh: Mesh, handles: list[Handles]) -> Array:
    """Per vertex, from 1 where the `handles` of partial strokes take hold to 0 a little way off."""
    fade, held = 0.2 + 1.2 * largest_pull(handles), np.unique(joined(handles).vertices)
    away = KDTree(mesh.vertices[held]).query(mesh.vertices, distance_upper_bound=fade)[0]
    return (1 - np.minimum(away / fade, 1) ** 2) ** 2


def _symmetrised(vertices: Array, moves: Array, mirror_x: float) -> Array:
    """`moves` made the same for each pair of `vertices` that mirror each other."""
    twin = twins(vertices, vertices, 1e-5, mirror_x)
    paired, moves = twin >= 0, moves.copy()
    moves[paired] = (moves[paired] + moves[twin[paired]] * (-1, 1, 1)) / 2
    return moves


def _creases(mesh: Mesh, drawing: Drawing, to_planes: Array, options: SnapOptions, mirror_x: float) -> Array:
    """Moves for the inner strokes of all views. Where several meet, the greatest counts."""
    moves = np.zeros_like(mesh.vertices)
    for view, figure in drawing.figures.items():
        axes = [*VIEW_AXES[view], 3]
        to_figure = np.linalg.inv(figure.to_source) @ to_planes[np.ix_(axes, axes)]
        for sign in (1, -1) if options.symmetric else (1,):
            flip = np.array([sign, 1, 1])
            seen = Mesh(mesh.vertices * flip + ((1 - sign) * mirror_x, 0, 0), mesh.faces[:, ::sign])
            more = crease_moves(seen, view, figure, to_figure, options.crease) * flip
            moves = np.where((np.square(more).sum(axis=1) > np.square(moves).sum(axis=1))[:, None], more, moves)
    return moves


def refine(mesh: Mesh, drawing: Drawing, options: SnapOptions) -> Reconstruction:
    """`mesh`, in plane coordinates, with its silhouettes pulled onto the drawing. Only positions change."""
    if not len(mesh.faces) or not np.isfinite(mesh.vertices).all() or (mesh.vertices == mesh.vertices[0]).all():
        raise OrthosketchError("The mesh has no surface to snap.")
    low, high = mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
    centre, scale = (low + high) / 2, float((high - low).max() / 2)
    start = moved = Mesh(((mesh.vertices - centre) / scale).astype(np.float32), mesh.faces)
    wiring, freedom = Wiring(mesh), options.freedom
    drawn = outlines = _outlines(start, wiring, drawing, centre, scale)
    # A mesh whose middle is the drawing's mirrors there, and any other at the planes' origin.
    on_middle = abs(centre[0] - drawing.centre[0]) < 0.02 * scale
    mirror_x = 0.0 if on_middle else -centre[0] / scale
    if options.symmetric:
        outlines = [both for one in drawn for both in _with_mirror_image(one, mirror_x)]
    handles = all_handles(start, wiring, outlines, FARTHEST)
    if not len(joined(handles).vertices):
        raise OrthosketchError("No outline is near the mesh's silhouette: move the mesh onto the sketches first.")
    if all(outline.partial for outline in outlines):
        freedom = _near_strokes(start, handles) * (1 if freedom is None else freedom)

    for level in LEVELS:
        moved = pull(moved, wiring, outlines, level._replace(cell=level.cell * options.stiffness), freedom)
    notes = [
        f"Part of the {outline.view} outline was not reached; a new hole or limb needs Reconstruct from Sketches."
        for outline, found in zip(drawn, all_handles(moved, wiring, drawn, NEAR), strict=True)
        if options.freedom is None and found.reached < 0.9
    ]
    moves = (moved.vertices - start.vertices).astype(float)
    if options.crease:
        to_planes = np.vstack([np.column_stack([scale * np.eye(3), centre]), (0, 0, 0, 1)])
        creases = _creases(moved, drawing, to_planes, options, mirror_x)
        moves += creases if options.freedom is None else creases * options.freedom[:, None]
    if options.symmetric:
        moves = _symmetrised(start.vertices, moves, mirror_x)
    return Reconstruction(mesh.vertices + options.strength * scale * moves, mesh.faces, tuple(notes))
