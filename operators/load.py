"""Load images onto the planes, and turn them."""

import re
from collections.abc import Iterable
from pathlib import Path

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, FileHandler

from ..engine.data import OrthosketchError
from ..engine.frame import MIRROR, QUARTER_TURN, VIEWS
from ..scene import planes, sketches
from .base import Anytime, Verb, active_set, view_property

EXTENSIONS = ("png", "jpg", "jpeg", "webp", "tif", "tiff", "bmp", "gif")
EXAMPLES = Path(__file__).parents[1] / "examples"


class ImageLoader(Anytime):
    """A verb that starts in the file browser."""

    filepath: StringProperty(name="File", description="The image", subtype="FILE_PATH", options={"SKIP_SAVE"})
    filter_glob: StringProperty(
        description="The files that the browser lists",
        default=";".join(f"*.{extension}" for extension in EXTENSIONS),
        options={"HIDDEN"},
    )

    def path(self) -> Path:
        if not self.filepath:
            raise OrthosketchError("No sketch file was chosen.")
        return Path(bpy.path.abspath(self.filepath)).absolute()

    def browse(self, context: Context) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class ORTHOSKETCH_OT_load_sketch(ImageLoader):
    """Load an image onto this view's plane, fitted to the other views"""

    bl_idname = "orthosketch.load_sketch"
    bl_label = "Load Sketch"
    view: view_property()

    def run(self, context: Context) -> Iterable[str]:
        return sketches.load({self.view.lower(): self.path()}, str(self.path()), context)

    def invoke(self, context: Context, event: Event) -> set[str]:
        if not self.filepath:
            return self.browse(context)
        if self.properties.is_property_set("view", ghost=False):
            return self.execute(context)
        # A dropped file: propose the view that its name gives, or else the first empty one.
        root, words = planes.active_set(context.scene), re.findall("[a-z]+", self.path().stem.lower())
        empty = [view for view in VIEWS if not root or not sketches.has_sketch(root, view, context)]
        self.view = next(iter([view for view in VIEWS if view in words] + empty), "front").upper()
        return context.window_manager.invoke_props_dialog(self, confirm_text="Load")

    def draw(self, context: Context) -> None:
        self.layout.prop(self, "view", expand=True)


class ORTHOSKETCH_FH_sketch(FileHandler):
    bl_idname = "ORTHOSKETCH_FH_sketch"
    bl_label = "Orthosketch Sketch"
    bl_import_operator = ORTHOSKETCH_OT_load_sketch.bl_idname
    bl_file_extensions = ";".join(f".{extension}" for extension in EXTENSIONS)

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return bool(context.area and context.area.type == "VIEW_3D" and planes.active_set(context.scene))


class ORTHOSKETCH_OT_turn_image(Verb):
    """Flip or rotate this view's image"""

    bl_idname = "orthosketch.turn_image"
    bl_label = "Turn Image"
    view: view_property()
    how: EnumProperty(
        name="How",
        description="What to do with the image",
        items=[
            ("FLIP", "Flip", "Flip the image from left to right"),
            ("ROTATE", "Rotate", "Turn the image a quarter anticlockwise"),
        ],
    )

    @classmethod
    def description(cls, context: Context, properties: "ORTHOSKETCH_OT_turn_image") -> str:
        return properties.bl_rna.properties["how"].enum_items[properties.how].description

    def run(self, context: Context) -> None:
        turn = MIRROR if self.how == "FLIP" else QUARTER_TURN
        sketches.turn_image(active_set(context), self.view.lower(), turn, context)


class ORTHOSKETCH_OT_load_example(Anytime):
    """Load a set of example sketches. Planes that already hold sketches are left alone"""

    bl_idname = "orthosketch.load_example"
    bl_label = "Load Example"
    example: EnumProperty(
        name="Example",
        description="Which example",
        items=[(name.upper(), name.title(), f"Sketches of a {name}") for name in ("teapot", "pig", "chair")],
    )

    def run(self, context: Context) -> Iterable[str]:
        files = {path.stem: path for path in sorted((EXAMPLES / self.example.lower()).glob("*.png"))}
        return sketches.load(dict(files), self.example.lower(), context, whole_set=True)


CLASSES = (
    ORTHOSKETCH_OT_load_sketch,
    ORTHOSKETCH_FH_sketch,
    ORTHOSKETCH_OT_turn_image,
    ORTHOSKETCH_OT_load_example,
)
