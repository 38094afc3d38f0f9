"""The add-on's preferences."""

from bpy.props import StringProperty
from bpy.types import AddonPreferences, Context

from ..scene.preferences import ADDON


class OrthosketchPreferences(AddonPreferences):
    bl_idname = ADDON
    python: StringProperty(
        name="Engine's Python",
        description="A Python with torch, scipy, Open3D, Pillow and safetensors. Empty means Blender's own",
        subtype="FILE_PATH",
    )
    model: StringProperty(
        name="Model",
        description="A .safetensors file from 'orthosketch train'. Empty means the bundled model",
        subtype="FILE_PATH",
    )

    def draw(self, context: Context) -> None:
        self.layout.prop(self, "python", placeholder="Blender's own")
        self.layout.prop(self, "model", placeholder="Bundled")


CLASSES = (OrthosketchPreferences,)
