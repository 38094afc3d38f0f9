"""The Orthosketch tab in the 3D viewport's sidebar."""

from typing import Any

from bpy.types import Context, Object, Panel, UILayout

from ..engine.data import STAGES
from ..engine.frame import VIEWS
from ..scene import drawing, images, planes, sketches, thumbnails
from ..scene.watcher import status
from .text import paragraph

FACING = {"front": "Faces you", "side": "Faces left", "top": "Faces down"}
DEVICES = {"cpu": "the CPU", "cuda": "the GPU (CUDA)", "mps": "the GPU (Metal)"}


def _button(layout: UILayout, name: str, view: str, **looks: Any) -> Any:
    button = layout.operator(f"orthosketch.{name}", **looks)
    button.view = view.upper()
    return button


def _view(layout: UILayout, context: Context, root: Object, view: str) -> None:
    box = layout.box()
    drawn, being_drawn = sketches.has_sketch(root, view, context), drawing.view_being_drawn(context) == view
    shown = any(part.visible_get() for part in planes.parts(root, view, context.scene))
    header = box.row(align=True)
    header.label(text=view.title())
    if images.image_of(root, view, context):
        _button(header, "turn_image", view, text="", icon="ARROW_LEFTRIGHT", emboss=False).how = "FLIP"
        _button(header, "turn_image", view, text="", icon="LOOP_BACK", emboss=False).how = "ROTATE"
    _button(header, "toggle_view", view, text="", icon="HIDE_OFF" if shown else "HIDE_ON", emboss=False)
    if drawn:
        _button(header, "clear", view, text="", icon="TRASH", emboss=False)

    body = box.split(factor=0.42)
    if drawn and view in status.surveys:
        body.template_icon(thumbnails.icon(view), scale=3)
    else:
        hint = body.row()
        hint.active, hint.scale_y = False, 2
        hint.label(text=FACING[view])
    buttons = body.column(align=True)
    _button(
        buttons,
        "draw",
        view,
        text="Done" if being_drawn else "Draw",
        icon="GREASEPENCIL",
        depress=being_drawn,
    )
    _button(buttons, "load_sketch", view, text="Load", icon="FILE_IMAGE")
    if drawn:
        marks = buttons.row(align=True)
        _button(marks, "mark_region", view, text="Hole").hole = True
        _button(marks, "mark_region", view, text="Solid").hole = False


class _Tab(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Orthosketch"


class ORTHOSKETCH_PT_main(_Tab):
    bl_label = "Orthosketch"

    def draw(self, context: Context) -> None:
        layout, root, settings = self.layout, planes.active_set(context.scene), context.scene.orthosketch
        if root:
            row = layout.row(align=True)
            row.prop(settings, "active", text="", placeholder=root.name)
            row.operator("orthosketch.add_planes", text="", icon="ADD")
            views = layout.column(align=True)
            for view in VIEWS:
                _view(views, context, root, view)
        else:
            row = layout.row()
            row.scale_y = 1.5
            row.operator("orthosketch.add_planes", icon="ADD")
        row = layout.row(align=True)
        row.operator("orthosketch.load_sheet")
        row.operator_menu_enum("orthosketch.load_example", "example", text="Examples")
        if not root:
            return

        column = layout.column(align=True)
        row = column.row()
        row.scale_y = 1.5
        if status.stage:
            row.progress(text=status.stage, factor=STAGES.index(status.stage) / len(STAGES))
        else:
            row.operator("orthosketch.reconstruct")
        column.operator("orthosketch.snap_to_contours")
        row = layout.row()
        row.prop(settings, "live")
        row.prop(root.orthosketch, "mirror", text="Mirror")
        if status.error:
            paragraph(layout, context, status.error, "CANCEL")
        for note in dict.fromkeys([*root.orthosketch.fit_notes.splitlines(), *status.notes]):
            paragraph(layout, context, note, "ERROR")
        if status.device:
            layout.label(text=f"Runs on {DEVICES[status.device]}")


class ORTHOSKETCH_PT_options(_Tab):
    bl_label = "Options"
    bl_parent_id = "ORTHOSKETCH_PT_main"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return planes.active_set(context.scene) is not None

    def draw(self, context: Context) -> None:
        layout, root = self.layout, planes.active_set(context.scene)
        settings = context.scene.orthosketch
        column = layout.column(align=True)
        column.label(text="Symmetry")
        column.row().prop(settings, "symmetry", expand=True)
        for name in ("faces", "quads", "line_up", "snap", "guides"):
            layout.prop(settings, name)
        column = layout.column(align=True)
        column.label(text="Strokes from")
        for view in VIEWS:
            column.prop(planes.view_of(root, view), "pencil", text=view.title())


CLASSES = (ORTHOSKETCH_PT_main, ORTHOSKETCH_PT_options)
