"""Read the add-on's preferences. A script that only calls `register()` has none, and gets the defaults."""

import sys
from pathlib import Path

import bpy

ADDON = __name__.rsplit(".", 2)[0]


def _path(name: str) -> str:
    addon = bpy.context.preferences.addons.get(ADDON)
    text = getattr(addon.preferences, name, "") if addon else ""
    return str(Path(bpy.path.abspath(text)).expanduser()) if text else ""


def python() -> str:
    """The interpreter that runs the engine."""
    return _path("python") or sys.executable


def model() -> Path | None:
    """The user's own weights, if any."""
    return Path(_path("model")) if _path("model") else None
