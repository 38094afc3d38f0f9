"""Follow the user's edits in the background: survey the sketches, and rebuild the mesh in live mode."""

import hashlib
import time
from dataclasses import dataclass, field

import bpy
import numpy as np
from bpy.app.handlers import persistent
from bpy.types import Context, Depsgraph, Object, Scene

from ..engine.data import OrthosketchError, Sketch, Survey
from . import drawing, planes, results, sketches, thumbnails
from .client import Job

#: Between looks at the sketches, and at a running job.
TICK_SECONDS, BUSY_TICK_SECONDS = 0.03, 0.01
#: Once the sketches have rested this long, the network runs ahead of a click. Sooner, it would hold up the next stroke.
REST_SECONDS = 1.5


@dataclass
class Status:
    """What the panel and the viewport show. Nothing here refers to Blender data, so undo cannot hurt it."""

    surveys: dict[str, Survey] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    error: str = ""
    device: str = ""
    stage: str = ""  #: of the reconstruction that a click started, while it runs

    def clear(self, error: str = "") -> None:
        """Forget what was known about the sketches."""
        self.surveys, self.notes, self.error = {}, (), error


@dataclass
class _Work:
    changed: bool = True
    digest: str = ""
    changed_at: float = 0
    root_uid: int = 0
    sketches: dict[str, Sketch] = field(default_factory=dict)
    steps: list[str] = field(default_factory=list)  #: the jobs still to do, of which the first is running
    job: Job | None = None


status, _work = Status(), _Work()


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


def user_is_busy(context: Context) -> bool:
    """Whether a stroke, a drag or some other tool's gesture is under way."""
    running = (operator.bl_idname for window in context.window_manager.windows for operator in window.modal_operators)
    return any(
        name.startswith(("GREASE_PENCIL_OT", "TRANSFORM_OT", "SCULPT_OT", "PAINT_OT", "MESH_OT", "OBJECT_OT"))
        for name in running
    )


def _digest(root: Object, views: dict[str, Sketch], *switches: bool) -> str:
    digest = hashlib.sha1(repr((root.session_uid, switches)).encode())
    for sketch in views.values():
        digest.update(repr(sketch.marks).encode())
        strokes = np.concatenate(sketch.strokes) if sketch.strokes else None
        for numbers in (sketch.placement, strokes):
            digest.update(b"-" if numbers is None else (numbers.round(4) + 0.0).tobytes())
        digest.update(b"-" if sketch.image is None else bytes(sketch.image))
    return digest.hexdigest()


def _drop_work() -> None:
    if _work.job:
        _work.job.cancel()
    _work.job, _work.steps = None, []


def _notice_changes(root: Object | None, context: Context) -> None:
    views = sketches.read_all(root, context) if root else {}
    live = context.scene.orthosketch.live
    digest = _digest(root, views, live, context.scene.orthosketch.line_up) if root else ""
    if digest == _work.digest:
        return
    _drop_work()
    # A file that opens in live mode is not rebuilt until something is drawn.
    rebuild = ["preview", "survey", "reconstruct"] if live and _work.digest else ["survey", "foresee"]
    if root and root.session_uid != _work.root_uid:
        _work.root_uid = root.session_uid
        status.clear()
    _work.digest, _work.changed_at, _work.sketches, status.error = digest, time.monotonic(), views, ""
    if any(sketch.image is not None or sketch.strokes for sketch in views.values()):
        _work.steps = rebuild
    else:
        status.clear()
    redraw()


def _advance(root: Object, context: Context) -> None:
    if _work.job and _work.job.done():
        job, step, _work.job = _work.job, _work.steps.pop(0), None
        if step == "survey":
            status.surveys, status.notes, status.device = job.result()
            for view, survey in status.surveys.items():
                thumbnails.store(view, survey.ink, survey.solid)
        elif result := job.result():
            results.deliver(root, result, context)
            status.device = result.device
        redraw()
    too_soon = _work.steps == ["foresee"] and time.monotonic() < _work.changed_at + REST_SECONDS
    if _work.steps and not (_work.job or too_soon):
        _work.job = Job(_work.steps[0], sketches=_work.sketches, options=context.scene.orthosketch.options())


def _tick() -> float:
    context = bpy.context
    playing = any(window.screen.is_animation_playing for window in context.window_manager.windows)
    if (_work.changed or _work.steps) and not (playing or status.stage or user_is_busy(context)):
        drawing.restore_settings(context)
        root = planes.active_set(context.scene)
        try:
            if _work.changed:
                _work.changed = False
                _notice_changes(root, context)
            if root:
                _advance(root, context)
        except OrthosketchError as error:
            _drop_work()
            status.clear(str(error))
            redraw()
    return BUSY_TICK_SECONDS if _work.job else TICK_SECONDS


@persistent
def _on_change(*_: object) -> None:
    _work.changed = True


@persistent
def _on_update(_: Scene, depsgraph: Depsgraph) -> None:
    # Work on other objects, such as sculpting the result, is no reason to read the sketches again.
    kinds = {update.id.type for update in depsgraph.updates if isinstance(update.id, Object)}
    _work.changed |= not kinds or bool(kinds & {"EMPTY", "GREASEPENCIL"})


@persistent
def _on_load(*_: object) -> None:
    _drop_work()
    _work.changed, _work.digest = True, ""
    status.clear()


def give_way() -> None:
    """Stop a live rebuild or a run ahead, since a click is about to do the same work."""
    steps = [step for step in _work.steps if step == "survey"]
    _drop_work()
    _work.steps = steps


_HANDLERS = {
    "depsgraph_update_post": _on_update,
    "frame_change_post": _on_change,
    "undo_post": _on_change,
    "redo_post": _on_change,
    "load_post": _on_load,
}


def start() -> None:
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).append(handler)
    bpy.app.timers.register(_tick, first_interval=TICK_SECONDS, persistent=True)


def stop() -> None:
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).remove(handler)
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
    _on_load()
