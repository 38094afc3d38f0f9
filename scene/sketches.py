"""Read a set's views for the engine, and load images into them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from bpy.types import Context, Object

from ..engine.data import OrthosketchError, Sketch
from ..engine.frame import VIEW_AXES, VIEWS, Array
from . import images, pencil, planes
from .client import Job


def has_strokes(root: Object, view: str, context: Context) -> bool:
    obj = planes.in_scene(planes.view_of(root, view).pencil, context.scene)
    return obj is not None and pencil.has_strokes(obj)


def has_sketch(root: Object, view: str, context: Context) -> bool:
    return images.image_of(root, view, context) is not None or has_strokes(root, view, context)


def has_any_sketch(context: Context) -> bool:
    root = planes.active_set(context.scene)
    return root is not None and any(has_sketch(root, view, context) for view in VIEWS)


def read_view(root: Object, view: str, context: Context) -> Sketch:
    """In the set's own coordinates. Strokes off the plane are projected along its axis."""
    stored, sketch = planes.view_of(root, view), Sketch()
    if empty := images.image_of(root, view, context):
        sketch = Sketch(images.read(empty.data, view), images.placement(root, view, empty), name=empty.data.name)
    strokes = []
    if has_strokes(root, view, context):
        strokes = pencil.read_strokes(stored.pencil, context, planes.world_to_set(root)[list(VIEW_AXES[view])])
    marks = tuple((mark.location[0], mark.location[1], mark.hole) for mark in stored.marks)
    return replace(sketch, strokes=tuple(strokes), marks=marks)


def read_all(root: Object, context: Context) -> dict[str, Sketch]:
    context.view_layer.update()
    return {view: read_view(root, view, context) for view in VIEWS}


def _turn_of(placement: Array) -> Array:
    """The quarter turn or mirror nearest to a placement."""
    right, up = placement[:, 0], placement[:, 1]
    upright = abs(right[0] * up[1]) >= abs(right[1] * up[0])
    return (np.sign(placement[:, :2]) * (np.eye(2) if upright else np.eye(2)[::-1])).astype(int)


def _fit(root: Object | None, new: dict[str, Sketch], context: Context) -> tuple[dict[str, Array], tuple[str, ...]]:
    """Placements for the `new` images, and notes on the fit.

    Earlier images make room too, unless the user has moved them or drawn to fit them.
    """
    kept = {view: read_view(root, view, context) for view in VIEWS if view not in new} if root else {}
    if root and not any(sketch.strokes or sketch.marks for sketch in kept.values()):
        for view, sketch in kept.items():
            stored = planes.view_of(root, view)
            if sketch.placement is not None and np.allclose(sketch.placement.ravel(), stored.fitted, atol=1e-4):
                turn = _turn_of(sketch.placement) if stored.turned else None
                kept[view] = replace(sketch, placement=None, turn=turn)
    return Job("lay_out", sketches=kept | new).result()


def _place(root: Object, placements: dict[str, Array], notes: tuple[str, ...], context: Context) -> None:
    for view, where in placements.items():
        stored = planes.view_of(root, view)
        images.place(root, view, stored.image, where)
        stored.fitted = where.ravel()
    root.orthosketch.fit_notes = "\n".join(notes)
    context.view_layer.update()


def load(sources: dict[str, Path | Array], name: str, context: Context, whole_set: bool = False) -> tuple[str, ...]:
    """Put images on their views, fitted to the others, and return notes on the fit. All or nothing.

    A `whole_set` gets planes of its own if the active ones are in use.
    """
    files = {view: Job("decode", view=view, source=source, name=name).result() for view, source in sources.items()}
    root = None if whole_set and has_any_sketch(context) else planes.active_set(context.scene)
    placements, notes = _fit(root, {view: Sketch(file, name=name) for view, file in files.items()}, context)
    root = root or planes.add_set(context)
    for view, file in files.items():
        images.show(root, view, Path(name).name, file, context)
        planes.view_of(root, view).marks.clear()
        planes.view_of(root, view).turned = False
    _place(root, placements, notes, context)
    return notes


def turn_image(root: Object, view: str, turn: Array, context: Context) -> None:
    """Apply a (2, 2) quarter turn or mirror to a view's image and marks, and fit it to the others again."""
    stored, old = planes.view_of(root, view), read_view(root, view, context)
    if old.placement is None:
        raise OrthosketchError(f"The {view} view has no image to turn.")
    turned = Sketch(old.image, turn=turn @ _turn_of(old.placement), name=old.name)
    placements, notes = _fit(root, {view: turned}, context)
    carry = placements[view] @ np.linalg.inv(np.vstack([old.placement, (0, 0, 1)]))
    for mark in stored.marks:
        mark.location = carry @ (*mark.location, 1)
    stored.turned = True
    _place(root, placements, notes, context)


def clear(root: Object, view: str, context: Context) -> None:
    stored = planes.view_of(root, view)
    if planes.in_scene(stored.pencil, context.scene):
        pencil.clear(stored.pencil)
    images.remove(root, view)
    stored.marks.clear()
    root.orthosketch.fit_notes = ""
