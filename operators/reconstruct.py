"""Reconstruct from Sketches: blocking from a script, in the background from a click."""

from collections.abc import Iterable

from bpy.types import Context, Event, Object

from ..engine.data import STARTING, OrthosketchError
from ..scene import drawing, planes, quads, results, sketches, watcher
from ..scene.client import Job
from .base import NO_SKETCH, Verb, active_set

POLL_SECONDS = 0.02


class ORTHOSKETCH_OT_reconstruct(Verb):
    """Build a mesh that lies on the sketches. It replaces the last one, unless you have edited or moved that"""

    bl_idname = "orthosketch.reconstruct"
    bl_label = "Reconstruct from Sketches"
    job = None

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        if watcher.status.stage:
            return "A reconstruction is running; Esc cancels it"
        return None if sketches.has_any_sketch(context) else NO_SKETCH

    def start(self, context: Context) -> None:
        root = active_set(context)
        watcher.give_way()
        # Undo invalidates references to Blender data, so only a number is kept.
        self.root_uid = root.session_uid
        self.sketches, settings = sketches.read_all(root, context), context.scene.orthosketch
        self.in_quads = settings.quads
        options = quads.for_remeshing(settings.options()) if self.in_quads else settings.options()
        self.job = Job("reconstruct", sketches=self.sketches, options=options)

    def root(self, context: Context) -> Object | None:
        return next((obj for obj in context.scene.objects if obj.session_uid == self.root_uid), None)

    def run(self, context: Context) -> Iterable[str]:
        if not self.job:
            self.start(context)
        assert self.job
        result, root = self.job.result(), self.root(context)
        if self.in_quads:
            result = quads.remesh(result, self.sketches, context)
        obj = results.deliver(root, result, context)
        watcher.status.device = result.device
        # A user who went on to edit something meanwhile is left to it.
        if getattr(self, "mode", context.mode) == context.mode or context.mode == "OBJECT":
            planes.make_active(obj, context)
            drawing.restore_settings(context)
        return result.notes

    def invoke(self, context: Context, event: Event) -> set[str]:
        try:
            self.start(context)
        except OrthosketchError as error:
            return self.refuse(error)
        self.mode, watcher.status.stage = context.mode, STARTING
        self.timer = context.window_manager.event_timer_add(POLL_SECONDS, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        assert self.job
        if (event.type, event.value) == ("ESC", "PRESS") or (event.type == "TIMER" and not self.root(context)):
            self.cancel(context)
            self.report({"INFO"}, "Reconstruction cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        if self.job.done() and not watcher.user_is_busy(context):
            self.tidy(context)
            return self.execute(context)
        if not self.job.done() and (stage := self.job.stage()) != watcher.status.stage:
            watcher.status.stage = stage
            context.workspace.status_text_set(f"Orthosketch: {stage}\N{HORIZONTAL ELLIPSIS}  Esc cancels")
            watcher.redraw()
        return {"PASS_THROUGH"}

    def tidy(self, context: Context) -> None:
        watcher.status.stage = ""
        context.window_manager.event_timer_remove(self.timer)
        if context.workspace:
            context.workspace.status_text_set(None)
        watcher.redraw()

    def cancel(self, context: Context) -> None:
        assert self.job
        self.job.cancel()
        self.tidy(context)


CLASSES = (ORTHOSKETCH_OT_reconstruct,)
