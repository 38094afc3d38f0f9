"""What all operators share."""

from collections.abc import Iterable
from typing import Any

from bpy.props import EnumProperty
from bpy.types import Context, Object, Operator

from ..engine.data import OrthosketchError
from ..scene import planes

VIEW_ITEMS = [
    ("FRONT", "Front", "Seen from -Y"),
    ("SIDE", "Side", "Seen from +X, so that a figure faces left"),
    ("TOP", "Top", "Seen from above, so that a figure faces down"),
]
NO_SKETCH = "There is no sketch yet: draw or load a front, side or top view"


def view_property() -> Any:
    return EnumProperty(name="View", description="Which view", items=VIEW_ITEMS)


def active_set(context: Context) -> Object:
    if root := planes.active_set(context.scene):
        return root
    raise OrthosketchError("There are no sketch planes in this scene.")


class Verb(Operator):
    """One undo step. A subclass says in `obstacle` why it cannot run, and does its work in `run`."""

    bl_options = {"UNDO"}

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return None if planes.active_set(context.scene) else "Add sketch planes first"

    @classmethod
    def poll(cls, context: Context) -> bool:
        if reason := cls.obstacle(context):
            cls.poll_message_set(reason)
        return not reason

    def run(self, context: Context) -> Iterable[str] | None:
        """Do the work, and return any notes for the user."""
        raise NotImplementedError

    def execute(self, context: Context) -> set[str]:
        try:
            for note in self.run(context) or ():
                self.report({"WARNING"}, note)
        except OrthosketchError as error:
            return self.refuse(error)
        return {"FINISHED"}

    def refuse(self, error: OrthosketchError) -> set[str]:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}


class Anytime(Verb):
    """A verb that adds planes itself if it needs them."""

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return None
