"""A modeler's first session, in a real window. Saves a screenshot of each state of the panel."""

import sys
from pathlib import Path

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).parent))
from driver import OUT, area, in_viewport, play, region, screenshot, stroke, until

ADDON = "bl_ext.user_default.orthosketch"
bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.smooth_view = 0
bpy.context.preferences.use_preferences_save = False


def session():
    for obj in list(bpy.data.objects):
        bpy.data.objects.remove(obj)
    bpy.ops.preferences.addon_enable(module=ADDON)
    bpy.context.preferences.addons[ADDON].preferences.python = str(OUT / "python")
    status = sys.modules[f"{ADDON}.scene.watcher"].status
    area().spaces.active.show_region_ui = True
    yield 0.5
    region("UI").active_panel_category = "Orthosketch"
    yield from screenshot("1-empty")
    with in_viewport():
        bpy.ops.orthosketch.add_planes()
    yield from screenshot("2-planes")
    with in_viewport():
        bpy.ops.orthosketch.draw(view="FRONT")
    yield 1
    yield from stroke([(0.6 * np.sin(a), 0, np.cos(a)) for a in np.linspace(0, 6.2, 80)])
    yield from until(lambda: status.surveys or status.error)
    yield from screenshot("3-drawn")
    print(region("UI").x, region("UI").y, region("UI").width, region("UI").height)


play(session())
