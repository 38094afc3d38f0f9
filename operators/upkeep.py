"""The buttons of the preferences: GPU support and the self-check."""

import shutil
import sys
import time

import bpy
from bpy.types import Context, Event

from ..engine.data import OrthosketchError
from ..scene import client, gpu, preferences, upkeep
from ..scene.upkeep import state
from .base import Anytime


class _Chore(Anytime):
    bl_options = {"INTERNAL"}


class ORTHOSKETCH_OT_install_gpu(_Chore):
    """Download a CUDA build of torch for NVIDIA cards into the extension's own folder"""

    bl_idname = "orthosketch.install_gpu"
    bl_label = "Install GPU Support"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        if not gpu.folder() or preferences.python() != sys.executable:
            return "This is for the extension on Windows and Linux, with Blender's own Python"
        if state.installation or gpu.installed():
            return "GPU support is already there or on its way"
        return None if bpy.app.online_access else "Allow Online Access first, under Preferences > System > Network"

    def invoke(self, context: Context, event: Event) -> set[str]:
        _, download_gb, disk_gb = gpu.BUILDS[sys.platform]
        message = f"Download about {download_gb:g} GB, and use {disk_gb:g} GB of disk?"
        if not shutil.which("nvidia-smi"):
            message += " No NVIDIA driver was found, so it will probably not work."
        return context.window_manager.invoke_confirm(self, event, message=message, confirm_text="Install")

    def run(self, context: Context) -> None:
        target = gpu.folder()
        assert target
        upkeep.install(target)
        # Timers do not fire without a window.
        while bpy.app.background and upkeep.follow():
            time.sleep(upkeep.TICK_SECONDS)
        if state.install_error:
            raise OrthosketchError(state.install_error)


class ORTHOSKETCH_OT_cancel_gpu(_Chore):
    """Stop installing GPU support, and delete what was downloaded"""

    bl_idname = "orthosketch.cancel_gpu"
    bl_label = "Cancel"

    def run(self, context: Context) -> None:
        upkeep.cancel()


class ORTHOSKETCH_OT_remove_gpu(_Chore):
    """Delete the CUDA build of torch, and go back to the CPU"""

    bl_idname = "orthosketch.remove_gpu"
    bl_label = "Remove GPU Support"

    def invoke(self, context: Context, event: Event) -> set[str]:
        return context.window_manager.invoke_confirm(self, event, confirm_text="Remove")

    def run(self, context: Context) -> None:
        client.stop()
        gpu.remove()


class ORTHOSKETCH_OT_self_check(_Chore):
    """Load the libraries and the model, and reconstruct an example outside your scene"""

    bl_idname = "orthosketch.self_check"
    bl_label = "Run Self-Check"

    def run(self, context: Context) -> None:
        if not upkeep.self_check():
            raise OrthosketchError(state.report[-1])
        self.report({"INFO"}, "Orthosketch works")


class ORTHOSKETCH_OT_copy_report(_Chore):
    """Copy the self-check's report to the clipboard"""

    bl_idname = "orthosketch.copy_report"
    bl_label = "Copy Report"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return None if state.report else "Run the self-check first"

    def run(self, context: Context) -> None:
        context.window_manager.clipboard = "\n".join(state.report)


CLASSES = (
    ORTHOSKETCH_OT_install_gpu,
    ORTHOSKETCH_OT_cancel_gpu,
    ORTHOSKETCH_OT_remove_gpu,
    ORTHOSKETCH_OT_self_check,
    ORTHOSKETCH_OT_copy_report,
)
