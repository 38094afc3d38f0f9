"""Drive a real Blender window with simulated events. Every step is a generator that yields seconds to wait."""

import os
import subprocess
import sys
import time
import traceback
from pathlib import Path

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d

OUT = Path(os.environ["OUT"])


sys.stdout.reconfigure(line_buffering=True)


def window():
    return bpy.context.window_manager.windows[0]


def area():
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def region(kind):
    return next(region for region in area().regions if region.type == kind)


def in_viewport():
    return bpy.context.temp_override(window=window(), area=area(), region=region("WINDOW"))


def event(kind, value, at, **modifiers):
    window().event_simulate(type=kind, value=value, x=round(at[0]), y=round(at[1]), **modifiers)


def on_screen(point):
    view = region("WINDOW")
    x, y = location_3d_to_region_2d(view, view.data, point)
    return view.x + x, view.y + y


def click(at):
    for kind, value in (
        ("MOUSEMOVE", "NOTHING"),
        ("MOUSEMOVE", "NOTHING"),
        ("LEFTMOUSE", "PRESS"),
        ("LEFTMOUSE", "RELEASE"),
    ):
        event(kind, value, at)
        yield 0.03


def press(key, **modifiers):
    at = (region("WINDOW").x + 300, region("WINDOW").y + 300)
    event("MOUSEMOVE", "NOTHING", at)
    event(key, "PRESS", at, **modifiers)
    event(key, "RELEASE", at, **modifiers)
    yield 0.1


def stroke(points):
    """Draw through `points`, given in world space."""
    path = [on_screen(point) for point in points]
    event("MOUSEMOVE", "NOTHING", path[0])
    yield 0.05
    event("LEFTMOUSE", "PRESS", path[0])
    for number, at in enumerate(path[1:]):
        event("MOUSEMOVE", "NOTHING", at)
        if number % 8 == 0:
            yield 0.01
    event("LEFTMOUSE", "RELEASE", path[-1])
    yield 0.2


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        yield 0.02


def screenshot(name):
    for shown in window().screen.areas:
        shown.tag_redraw()
    yield 0.5
    yield 0.1
    # Blender's own screenshot is black on a virtual screen.
    with (OUT / f"{name}.png").open("wb") as file:
        subprocess.run("xwd -root -silent | xwdtopnm -quiet | pnmtopng -quiet", shell=True, stdout=file, check=True)


def play(steps):
    """Run the generator `steps` from a timer, then quit Blender."""

    def tick():
        try:
            return next(steps)
        except StopIteration:
            (OUT / "passed").touch()
            bpy.ops.wm.quit_blender()
        except Exception:
            traceback.print_exc()
            for _ in screenshot("failure"):
                pass
            os._exit(1)

    bpy.app.timers.register(tick, first_interval=1, persistent=True)
