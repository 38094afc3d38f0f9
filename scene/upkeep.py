"""What the preferences show: a running installation of GPU support, its outcome, and the self-check's report."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

import bpy

from ..engine.data import OrthosketchError
from . import client, gpu

TICK_SECONDS = 0.3


@dataclass
class State:
    installation: gpu.Installation | None = None
    install_error: str = ""
    report: tuple[str, ...] = ()


state = State()


def follow() -> float | None:
    """Move the installation along. As a timer, it ends with it."""
    try:
        if state.installation and state.installation.poll():
            state.installation = None
            client.stop()
    except OrthosketchError as error:
        state.installation, state.install_error = None, str(error)
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "PREFERENCES":
                area.tag_redraw()
    return TICK_SECONDS if state.installation else None


def install(target: Path) -> None:
    state.installation, state.install_error = gpu.Installation(target), ""
    bpy.app.timers.register(follow, persistent=True)


def cancel() -> None:
    if state.installation:
        state.installation.cancel()
    state.installation = None
    if bpy.app.timers.is_registered(follow):
        bpy.app.timers.unregister(follow)


def self_check() -> bool:
    """Fill in the report, and say whether all is well. Its last line says what to do if not."""
    manifest = tomllib.loads((Path(__file__).parents[1] / "blender_manifest.toml").read_text())
    try:
        passed, lines = client.Job("self_check").result()
    except OrthosketchError as error:
        passed, lines = False, (str(error),)
    state.report = (f"Orthosketch {manifest['version']} in Blender {bpy.app.version_string}", *lines)
    return passed
