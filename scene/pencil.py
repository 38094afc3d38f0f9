"""Grease Pencil: everything that differs between Blender's versions is here."""

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Object
from mathutils import Matrix

from ..engine.frame import Array

MIRROR = "Orthosketch Mirror"
CATMULL_ROM, POLY, BEZIER, NURBS = range(4)
#: Points on each segment of a curved stroke.
CURVE_SAMPLES = 16
_T = np.linspace(0, 1, CURVE_SAMPLES, endpoint=False)[:, None]
_BERNSTEIN = np.hstack([(1 - _T) ** 3, 3 * _T * (1 - _T) ** 2, 3 * _T**2 * (1 - _T), _T**3])


def create(name: str, context: Context) -> Object:
    """An unlinked object with one layer, keyed early enough to show on every frame."""
    blocks = bpy.data.grease_pencils_v3 if bpy.app.version < (5, 0) else bpy.data.grease_pencils
    data = blocks.new(name)
    layer = data.layers.new("Lines", set_active=True)
    layer.use_lights = False
    layer.frames.new(min(context.scene.frame_current, 0))
    material = bpy.data.materials.get("Orthosketch Ink")
    if not (material and material.is_grease_pencil):
        material = bpy.data.materials.new("Orthosketch Ink")
        bpy.data.materials.create_gpencil_data(material)
        material.grease_pencil.color = (0.95, 0.08, 0.25, 1.0)
    data.materials.append(material)
    obj = bpy.data.objects.new(name, data)
    obj.show_in_front = True
    return obj


def make_drawable(obj: Object, frame: int) -> None:
    """See that the pen has a layer and a key to draw on."""
    layers = obj.data.layers
    layer = layers.active or (layers[0] if len(layers) else layers.new("Lines"))
    layers.active = layer
    if layer.current_frame() is None:
        layer.frames.new(frame)


def set_mirror(obj: Object, root: Object, enabled: bool) -> None:
    """Mirror the strokes across `root`'s X."""
    if MIRROR in obj.modifiers:
        obj.modifiers.remove(obj.modifiers[MIRROR])
    if enabled:
        obj.modifiers.new(MIRROR, "GREASE_PENCIL_MIRROR").object = root


def _is_hidden(node: Any) -> bool:
    return node is not None and (node.hide or _is_hidden(node.parent_group))


def _drawings(obj: Object) -> Iterator[tuple[Any, Any]]:
    """Each visible layer that has strokes on the current frame, and its drawing."""
    for layer in obj.data.layers:
        frame = layer.current_frame()
        shown = layer.opacity > 0 and not _is_hidden(layer)
        if shown and frame and frame.drawing and len(frame.drawing.curve_offsets) > 1:
            yield layer, frame.drawing


def has_strokes(obj: Object) -> bool:
    return any(_drawings(obj)) or any(modifier.name != MIRROR for modifier in obj.modifiers)


def clear(obj: Object) -> None:
    """Remove the strokes that show on the current frame."""
    for _, drawing in _drawings(obj):
        drawing.remove_strokes()
    obj.data.update_tag()


def _attribute(drawing: Any, name: str, count: int, default: int | None = None) -> Array:
    """An attribute of the strokes, or with no `default`, a vector attribute of the points."""
    values = np.zeros((count, 3), np.float32) if default is None else np.full(count, default, np.int32)
    if name in drawing.attributes:
        drawing.attributes[name].data.foreach_get("vector" if default is None else "value", values.ravel())
    return values


def _curve(points: Array, leaving: Array, arriving: Array, closed: bool) -> Array:
    """A polyline along the Bezier curve through `points` with these handles."""
    controls = np.stack([points, leaving, np.roll(arriving, -1, axis=0), np.roll(points, -1, axis=0)], axis=1)
    segments = controls if closed else controls[:-1]
    return np.vstack([(_BERNSTEIN @ segments).reshape(-1, points.shape[1]), points[0 if closed else -1]])


def _spline(points: Array, closed: bool, through: bool) -> Array:
    """A Catmull-Rom curve `through` the points, or a uniform B-spline, which stands in for NURBS."""
    padded = np.pad(points, ((1, 1), (0, 0)), "wrap" if closed else "edge")
    tangents = (padded[2:] - padded[:-2]) / 6
    knots = points if through else (padded[:-2] + 4 * points + padded[2:]) / 6
    return _curve(knots, knots + tangents, knots - tangents, closed)


def _layer_strokes(obj: Object, drawing: Any, matrix: Array) -> list[Array]:
    ends = np.zeros(len(drawing.curve_offsets), np.int32)
    drawing.curve_offsets.foreach_get("value", ends)
    points, left, right = (
        _attribute(drawing, name, ends[-1]) @ matrix[:, :3].T + matrix[:, 3]
        for name in ("position", "handle_left", "handle_right")
    )
    kinds, cyclic, materials = (
        _attribute(drawing, name, len(ends) - 1, default).tolist()
        for name, default in (("curve_type", CATMULL_ROM), ("cyclic", 0), ("material_index", 0))
    )
    styles = (slot.material and slot.material.grease_pencil for slot in obj.material_slots)
    hidden = {index for index, style in enumerate(styles) if style and style.hide}
    strokes = []
    for start, end, kind, closed, material in zip(
        ends.tolist(), ends[1:].tolist(), kinds, cyclic, materials, strict=False
    ):
        stroke = points[start:end]
        if end - start < 2 or material in hidden:
            continue
        if kind == POLY:
            strokes.append(np.vstack([stroke, stroke[0]]) if closed else stroke)
        elif kind == BEZIER and "handle_left" in drawing.attributes:
            strokes.append(_curve(stroke, right[start:end], left[start:end], closed))
        else:
            strokes.append(_spline(stroke, closed, through=kind != NURBS))
    return strokes


def read_strokes(obj: Object, context: Context, from_world: Array) -> list[Array]:
    """Polylines, oldest first, as they show on this frame, through `from_world`, a (d, 4) affine map."""
    shown = obj.evaluated_get(context.evaluated_depsgraph_get())
    strokes = []
    for layer, drawing in _drawings(shown):
        owner: Matrix = layer.parent.matrix_world @ layer.matrix_parent_inverse if layer.parent else shown.matrix_world
        found = _layer_strokes(obj, drawing, from_world @ np.array(owner @ layer.matrix_local))
        half = len(found) // 2
        if MIRROR in obj.modifiers and len(found) % 2 == 0:
            # A mirrored copy is as old as its original.
            found = [stroke for pair in zip(found[:half], found[half:], strict=True) for stroke in pair]
        strokes += found
    return strokes
