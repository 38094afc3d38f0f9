"""Setting up and reading Blender scenes."""

import bpy
import numpy as np
from orthosketch.engine import Mesh
from orthosketch.engine.frame import VIEW_AXES


def add_stroke(view, stroke, layer=None, kind="POLY"):
    """Draw a polyline, given as right and up, on a view's pencil."""
    layer = layer or bpy.data.objects[f"Sketch {view.title()}"].data.layers[0]
    drawing = (layer.current_frame() or layer.frames.new(1)).drawing
    drawing.add_strokes([len(stroke)])
    points = np.zeros((len(stroke), 3))
    points[:, VIEW_AXES[view]] = stroke
    for point, position in zip(drawing.strokes[-1].points, points, strict=True):
        point.position = position
    drawing.set_types(type=kind, indices=[len(drawing.strokes) - 1])
    drawing.tag_positions_changed()
    layer.id_data.update_tag()
    return drawing.strokes[-1]


def mesh_of(obj, frame=None):
    """An object's triangles in world space, or in the space of the object `frame`."""
    bpy.context.view_layer.update()
    matrix = np.array(obj.matrix_world, float)
    if frame:
        matrix = np.linalg.inv(np.array(frame.matrix_world, float)) @ matrix
    vertices, faces = np.zeros((len(obj.data.vertices), 3)), np.zeros((len(obj.data.loop_triangles), 3), int)
    obj.data.vertices.foreach_get("co", vertices.ravel())
    obj.data.loop_triangles.foreach_get("vertices", faces.ravel())
    return Mesh(vertices @ matrix[:3, :3].T + matrix[:3, 3], faces)


def bounds(mesh):
    return np.array([mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)])


def meshes():
    return [obj for obj in bpy.context.scene.objects if obj.type == "MESH"]
