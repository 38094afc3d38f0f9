"""In the viewport: the planes' labels, the tint on what counts as solid, and the sizes that other views fix."""

from typing import Any

import blf
import bpy
import gpu
import numpy as np
from bpy.types import Context
from bpy_extras.view3d_utils import location_3d_to_region_2d
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix, Vector

from ..engine.data import Survey
from ..engine.frame import VIEW_AXES, VIEWS
from ..scene import drawing, planes
from ..scene.watcher import status

TINT, GUIDE, LABEL = (0.25, 0.55, 1.0, 0.25), (0.35, 0.85, 0.9, 0.7), (0.9, 0.9, 0.9, 1.0)
#: A plane is looked at squarely if the cosine between its normal and the line of sight is above this.
SQUARELY = 0.98

_handlers: list[Any] = []


def _shown_planes(context: Context) -> list[tuple[str, Matrix, float]]:
    """The active set's visible planes: view, matrix, and the cosine at which each is seen."""
    root = planes.in_scene(context.scene.orthosketch.active, context.scene)
    if not root or not context.space_data.overlay.show_overlays:
        return []
    sight, found = context.region_data.view_rotation @ Vector((0, 0, 1)), []
    for view in VIEWS:
        if any(part.visible_get() for part in planes.parts(root, view, context.scene)):
            matrix = root.matrix_world @ planes.view_matrix(view)
            found.append((view, matrix, abs(matrix.col[2].xyz.normalized().dot(sight))))
    return found


def _solid_triangles(survey: Survey) -> np.ndarray:
    """Two triangles for each run of solid pixels, in plane coordinates."""
    rows, columns = np.nonzero(np.diff(survey.solid, axis=1, prepend=False, append=False))
    left, right, bottom = columns[::2], columns[1::2], rows[::2]
    x = np.column_stack([left, right, right, left, right, left]).ravel() / survey.solid.shape[1]
    y = (bottom[:, None] + (0, 0, 1, 0, 1, 1)).ravel() / survey.solid.shape[0]
    return np.column_stack([x, y]) @ survey.placement[:, :2].T + survey.placement[:, 2]


def _guide_lines(view: str) -> np.ndarray:
    """End points of the lines at which the other views' outlines stop."""
    reach = max([planes.PLANE_RADIUS, *(1.1 * np.abs(survey.box).max() for survey in status.surveys.values())])
    ends = []
    for other, survey in status.surveys.items():
        for axis in set(VIEW_AXES[view]) & set(VIEW_AXES[other]) if other != view else ():
            for level in survey.box[:, VIEW_AXES[other].index(axis)]:
                line = np.array([(level, -reach), (level, reach)])
                ends += list(line[:, ::-1] if VIEW_AXES[view].index(axis) else line)
    return np.array(ends).reshape(-1, 2)


def _paint(kind: str, points: np.ndarray, colour: tuple[float, ...]) -> None:
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    shader.uniform_float("color", colour)
    batch_for_shader(shader, kind, {"pos": np.pad(points, ((0, 0), (0, 1))).astype(np.float32)}).draw(shader)


def _draw_guides() -> None:
    context = bpy.context
    # The tint would hide the shading of a mesh that is being looked at.
    on_sketches = context.mode == "OBJECT" and not (context.object and context.object.type == "MESH")
    for view, matrix, cosine in _shown_planes(context) if context.scene.orthosketch.guides else ():
        if drawing.view_being_drawn(context) == view or (cosine > SQUARELY and on_sketches):
            gpu.state.blend_set("ALPHA")
            with gpu.matrix.push_pop():
                gpu.matrix.multiply_matrix(matrix)
                if view in status.surveys:
                    _paint("TRIS", _solid_triangles(status.surveys[view]), TINT)
                if len(lines := _guide_lines(view)):
                    _paint("LINES", lines, GUIDE)
            gpu.state.blend_set("NONE")


def _draw_labels() -> None:
    context = bpy.context
    scale = context.preferences.system.ui_scale
    blf.size(0, 13 * scale)
    blf.color(0, *LABEL)
    for view, matrix, cosine in _shown_planes(context):
        # The top plane's upper corner lies behind the mesh from the usual angles.
        corner = matrix @ (planes.PLANE_RADIUS * Vector((-1, -1 if view == "top" else 1, 0)))
        at = location_3d_to_region_2d(context.region, context.region_data, corner)
        if at and cosine > 0.1:
            blf.position(0, at.x + 4 * scale, at.y + 6 * scale, 0)
            blf.draw(0, view.title())


def start() -> None:
    for draw, stage in ((_draw_guides, "POST_VIEW"), (_draw_labels, "POST_PIXEL")):
        _handlers.append(bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage))


def stop() -> None:
    while _handlers:
        bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
