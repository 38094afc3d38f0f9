"""The add-on's preferences."""

import sys

from bpy.props import StringProperty
from bpy.types import AddonPreferences, Context, UILayout

from ..scene import gpu
from ..scene.preferences import ADDON
from ..scene.upkeep import state
from .text import paragraph


def _gpu_support(layout: UILayout, context: Context) -> None:
    if state.installation:
        row = layout.split(factor=0.8, align=True)
        text, share = state.installation.progress()
        row.progress(text=text, factor=share)
        row.operator("orthosketch.cancel_gpu")
    elif gpu.installed():
        layout.operator("orthosketch.remove_gpu", icon="TRASH")
    else:
        text = f"Install GPU Support (NVIDIA, {gpu.BUILDS[sys.platform][1]:g} GB download)"
        layout.operator("orthosketch.install_gpu", text=text, icon="IMPORT")
    if state.install_error:
        paragraph(layout, context, state.install_error, "CANCEL")


class OrthosketchPreferences(AddonPreferences):
    bl_idname = ADDON
    python: StringProperty(
        name="Engine's Python",
        description="Another Python, in which the orthosketch package is installed. Empty means Blender's own",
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
        if gpu.folder():
            _gpu_support(self.layout, context)
        row = self.layout.row(align=True)
        row.operator("orthosketch.self_check", icon="CHECKMARK")
        row.operator("orthosketch.copy_report", icon="COPYDOWN")
        if state.report:
            paragraph(self.layout, context, "\n".join(state.report), "INFO")


CLASSES = (OrthosketchPreferences,)
