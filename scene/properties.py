"""What the add-on stores in a .blend file. These names are a file format: see docs/architecture.md."""

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, Object, PropertyGroup

from ..engine.data import FEWEST_FACES, Options
from . import pencil

FORMAT_VERSION = 1


class OrthosketchMark(PropertyGroup):
    """A click that settles whether a region is a hole."""

    location: FloatVectorProperty(name="Location", description="Right and up on the plane", size=2)
    hole: BoolProperty(name="Hole", description="The region is a hole rather than solid")


class OrthosketchView(PropertyGroup):
    """One view of a set."""

    plane: PointerProperty(type=Object, name="Plane", description="The frame that shows this view's plane")
    pencil: PointerProperty(
        type=Object,
        name="Strokes",
        description="The Grease Pencil object whose strokes make this view",
        poll=lambda _, obj: obj.type == "GREASEPENCIL",
    )
    image: PointerProperty(type=Object, name="Image", description="The image empty on this view's plane")
    fitted: FloatVectorProperty(
        name="Fitted",
        description="Where loading put the image; it is refitted only while it is there",
        size=6,
    )
    turned: BoolProperty(name="Turned", description="The user has chosen which way the image faces")
    marks: CollectionProperty(type=OrthosketchMark, name="Marks", description="Regions marked as hole or solid")


def _mirror_changed(self: "OrthosketchSet", _: Context) -> None:
    for view in (self.front, self.top):
        if view.pencil:
            pencil.set_mirror(view.pencil, self.id_data, self.mirror)


class OrthosketchSet(PropertyGroup):
    """On the parent empty of a set of planes."""

    version: IntProperty(name="Format", description="The format of this set; 0 on any other object")
    front: PointerProperty(type=OrthosketchView, name="Front", description="The view from -Y")
    side: PointerProperty(type=OrthosketchView, name="Side", description="The view from +X")
    top: PointerProperty(type=OrthosketchView, name="Top", description="The view from +Z")
    mirror: BoolProperty(
        name="Mirror Strokes",
        description="Mirror what you draw in the front and top views from left to right",
        update=_mirror_changed,
    )
    fit_notes: StringProperty(name="Notes", description="What was noticed when the images were fitted")
    result: PointerProperty(type=Object, name="Result", description="The latest reconstruction")
    result_digest: StringProperty(name="Digest", description="Tells whether the result has been edited")
    result_matrices: FloatVectorProperty(
        name="Placement", description="The result's matrix in the world and in the set", size=32
    )
    made_by: PointerProperty(type=Object, name="Made By", description="On a result: the set that made it")


class OrthosketchScene(PropertyGroup):
    """On the scene."""

    active: PointerProperty(
        type=Object,
        name="Planes",
        description="The set of planes that the panel works on",
        poll=lambda _, obj: obj.orthosketch.version > 0,
    )
    snap: BoolProperty(
        name="Snap to Contours",
        description="Finish each reconstruction by pulling its silhouettes onto the outlines",
        default=True,
    )
    line_up: BoolProperty(
        name="Line Up Views",
        description="Where two views draw the same part at different places, build it midway between them",
        default=True,
    )
    symmetry: EnumProperty(
        name="Symmetry",
        description="Whether the mesh mirrors exactly from left to right",
        items=[
            ("AUTO", "Auto", "Symmetric if the front and top views are, and exactly round if the shape is", 0),
            ("ON", "On", "What is drawn on either side is made on both", 1),
            ("OFF", "Off", "Each side follows its own strokes", 2),
        ],
    )
    faces: IntProperty(
        name="Face Budget",
        description="The most triangles, or about how many quads. 0 keeps full detail, or makes 4,000 quads",
        min=0,
        soft_max=50_000,
    )
    quads: BoolProperty(
        name="Quads", description="Remesh with QuadriFlow when you click, and snap again. This takes some seconds"
    )
    live: BoolProperty(name="Live", description="Rebuild the mesh after each stroke, without leaving Draw mode")
    guides: BoolProperty(
        name="Guides",
        description="While drawing, tint what counts as solid and show the sizes that the other views fix",
        default=True,
    )
    saved_tool_settings: StringProperty(
        name="Saved Settings", description="The scene's own drawing settings, while a view is being drawn"
    )

    def options(self) -> Options:
        """These settings, for the engine."""
        faces = max(self.faces, FEWEST_FACES) if self.faces else None
        return Options(self.snap, {"AUTO": None, "ON": True, "OFF": False}[self.symmetry], faces, self.line_up)


CLASSES = (OrthosketchMark, OrthosketchView, OrthosketchSet, OrthosketchScene)


def attach() -> None:
    bpy.types.Object.orthosketch = PointerProperty(type=OrthosketchSet)
    bpy.types.Scene.orthosketch = PointerProperty(type=OrthosketchScene)


def detach() -> None:
    for owner in (bpy.types.Object, bpy.types.Scene):
        if hasattr(owner, "orthosketch"):
            del owner.orthosketch
