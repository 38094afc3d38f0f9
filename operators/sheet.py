"""Load the views of a turnaround or a blueprint."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import bpy
from bpy.props import CollectionProperty, EnumProperty
from bpy.types import Context, Event, PropertyGroup

from ..engine.data import OrthosketchError, SheetView
from ..scene import sketches, thumbnails
from ..scene.client import Job
from .base import VIEW_ITEMS
from .load import ImageLoader


@lru_cache(maxsize=1)
def _split(path: Path, _changed: int) -> tuple[SheetView, ...]:
    return Job("split_sheet", source=path).result()


def _views(path: Path) -> tuple[SheetView, ...]:
    return _split(path, path.stat().st_mtime_ns if path.is_file() else 0)


class OrthosketchSheetRole(PropertyGroup):
    role: EnumProperty(
        name="Role",
        description="What this drawing shows",
        items=[*VIEW_ITEMS, ("SKIP", "Skip", "Leave it out")],
    )


class ORTHOSKETCH_OT_load_sheet(ImageLoader):
    """Find the views on a turnaround or a blueprint, and load them. Planes that are in use are left alone"""

    bl_idname = "orthosketch.load_sheet"
    bl_label = "Load Sheet"
    roles: CollectionProperty(
        type=OrthosketchSheetRole,
        name="Roles",
        description="The role of each view in reading order; by default the proposed ones",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Context, event: Event) -> set[str]:
        if not self.filepath:
            self.browsing = True
            return self.browse(context)
        try:
            views = _views(self.path())
        except OrthosketchError as error:
            return self.refuse(error)
        for number, view in enumerate(views):
            self.roles.add().role = (view.role or "skip").upper()
            thumbnails.store(f"sheet {number}", 1 - view.image[::-1] / 255)
        return context.window_manager.invoke_props_dialog(
            self, width=150 * min(max(len(views), 2), 4), confirm_text="Load"
        )

    def draw(self, context: Context) -> None:
        grid = self.layout.grid_flow(row_major=True, columns=4, even_columns=True)
        for number, item in enumerate(self.roles):
            cell = grid.column()
            cell.template_icon(thumbnails.icon(f"sheet {number}"), scale=6)
            cell.prop(item, "role", text="")

    def execute(self, context: Context) -> set[str]:
        if getattr(self, "browsing", False):
            # The file is chosen; a second call asks about its views, and makes the undo step.
            bpy.ops.orthosketch.load_sheet("INVOKE_DEFAULT", True, filepath=self.filepath)
            return {"CANCELLED"}
        return super().execute(context)

    def run(self, context: Context) -> Iterable[str]:
        views = _views(self.path())
        roles = [item.role.lower() for item in self.roles] or [view.role or "skip" for view in views]
        if len(roles) != len(views):
            raise OrthosketchError(f"The sheet {self.path()} has {len(views)} views, not {len(roles)}.")
        chosen = {role: view.image for role, view in zip(roles, views, strict=True) if role != "skip"}
        if not chosen or len(chosen) + roles.count("skip") < len(roles):
            raise OrthosketchError("Choose at least one view, and give each role to one drawing only.")
        return sketches.load(dict(chosen), str(self.path()), context, whole_set=True)


CLASSES = (OrthosketchSheetRole, ORTHOSKETCH_OT_load_sheet)
