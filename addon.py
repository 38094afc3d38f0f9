"""Register and unregister everything that the add-on puts into Blender."""

import atexit

import bpy

from . import operators, panels
from .scene import client, properties, thumbnails, upkeep, watcher

CLASSES = (*properties.CLASSES, *operators.CLASSES, *panels.CLASSES)


def _stop_children() -> None:
    if upkeep.state.installation:
        upkeep.state.installation.cancel()
    client.stop()


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    properties.attach()
    if not bpy.app.background:
        watcher.start()
        panels.overlay.start()
    # Blender as a Python module hangs at exit while any class is registered. The application tidies up itself.
    atexit.register(_stop_children if bpy.app.binary_path else unregister)


def unregister() -> None:
    atexit.unregister(unregister)
    atexit.unregister(_stop_children)
    if not bpy.app.background:
        panels.overlay.stop()
        watcher.stop()
    upkeep.cancel()
    client.stop()
    thumbnails.release()
    properties.detach()
    for cls in reversed(CLASSES):
        if cls.is_registered:
            bpy.utils.unregister_class(cls)
