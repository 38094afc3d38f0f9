"""A modeler's first session, in a real window. Saves a screenshot of each state of the panel."""

import signal
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np
from mathutils import Euler, Vector

sys.path.extend(map(str, Path(__file__).parents[:2]))
from driver import OUT, area, click, in_viewport, on_screen, play, press, region, screenshot, stroke, until
from sources import write_source_zip

ADDON = "bl_ext.user_default.orthosketch"
EXAMPLES = Path(__file__).parents[2] / "examples"
#: Buttons, in pixels below the sidebar's top. A view's box grows by a row once it holds a sketch.
ADD_PLANES, FRONT_DRAW, SIDE_DRAW, FRONT_HOLE, RECONSTRUCT, SNAP, OPTIONS = 52, 106, 207, 147, 393, 418, 503
bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.smooth_view = 0
bpy.context.preferences.system.viewport_aa = "FXAA"
bpy.context.preferences.use_preferences_save = False


def module(name):
    return sys.modules[f"{ADDON}.{name}"]


def status():
    return module("scene.watcher").status


def button(below, right=185):
    sidebar = region("UI")
    yield from click((sidebar.x + right, sidebar.y + sidebar.height - below))
    yield 0.3


@contextmanager
def paused_worker():
    """Keeps a reconstruction running for as long as a test needs."""
    worker = module("scene.client").start().process
    worker.send_signal(signal.SIGSTOP)
    yield
    worker.send_signal(signal.SIGCONT)


def meshes():
    return [obj for obj in bpy.context.scene.objects if obj.type == "MESH"]


def size(obj):
    return np.ptp(np.array(obj.bound_box), axis=0)


def draw(view, right, up):
    root = bpy.context.scene.orthosketch.active
    plane = root.matrix_world @ module("scene.planes").view_matrix(view)
    yield from stroke([plane @ Vector((x, y, 0)) for x, y in zip(right, up, strict=True)])


def pear(view, width):
    angle = np.linspace(0.03, 6.25, 90)
    yield from draw(view, width * np.sin(angle) * (1 - 0.45 * np.cos(angle)) / 1.087, np.cos(angle))


def look_from_aside():
    view = area().spaces.active.region_3d
    view.view_perspective, view.view_distance = "PERSP", 5.2
    view.view_rotation = Euler((1.25, 0, 0.65)).to_quaternion()
    view.view_location = (0.25, 0.2, 0)


def installation():
    """There is no zip with torch for this Blender's Python, so the engine runs on another one."""
    archive = str(write_source_zip(OUT / "orthosketch.zip"))
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    viewport = area()
    viewport.type, bpy.context.preferences.active_section = "PREFERENCES", "ADDONS"
    bpy.ops.preferences.addon_expand(module=ADDON)
    bpy.context.window_manager.addon_search = "Orthosketch"
    assert not module("scene.upkeep").self_check()
    yield from screenshot("0-source-zip")
    bpy.context.preferences.addons[ADDON].preferences.python = str(OUT / "python")
    bpy.ops.orthosketch.self_check()
    bpy.ops.orthosketch.copy_report()
    assert "made" in bpy.context.window_manager.clipboard
    yield from screenshot("0-self-check")
    viewport.type = "VIEW_3D"


def first_mesh():
    yield from screenshot("1-empty")
    yield from button(ADD_PLANES)
    bpy.context.scene.orthosketch.active.rotation_euler.z = 0.4
    yield from screenshot("2-planes")
    yield from button(FRONT_DRAW)
    assert bpy.context.mode == "PAINT_GREASE_PENCIL"
    yield from pear("front", 0.75)
    yield from until(lambda: "front" in status().surveys)
    yield from button(SIDE_DRAW)
    yield from screenshot("3-guides")
    yield from pear("side", 0.6)
    yield from until(lambda: "side" in status().surveys)
    # The network's run ahead of the click leaves nothing in the scene or the panel.
    yield from until(lambda: not module("scene.watcher")._work.steps)
    assert not meshes()
    assert not status().error
    with paused_worker():
        yield from button(RECONSTRUCT)
        yield from screenshot("4-running")
    yield from until(lambda: status().stage not in ("", "Starting") or meshes())
    yield from until(meshes)
    (result,) = meshes()
    assert bpy.context.mode == "OBJECT"
    assert bpy.context.view_layer.objects.active == result
    assert np.allclose(size(result), (1.5, 1.2, 2), atol=0.04), size(result)
    assert bpy.context.scene.tool_settings.gpencil_sculpt.lock_axis == "VIEW"
    look_from_aside()
    yield from screenshot("5-result")


def cancel_and_undo():
    before = meshes()[0].data.session_uid
    with paused_worker():
        yield from button(RECONSTRUCT)
        assert status().stage
        yield from press("ESC")
        yield from until(lambda: not status().stage)
    yield 2
    assert [obj.data.session_uid for obj in meshes()] == [before]
    yield from press("Z", ctrl=True)
    yield from until(lambda: not meshes(), 10)
    yield from press("Z", ctrl=True, shift=True)
    yield from until(meshes, 10)


def live_mode_and_marks():
    bpy.context.scene.orthosketch.live = True
    yield from button(FRONT_DRAW)
    angle = np.linspace(0, 6.25, 40)
    yield from draw("front", 0.25 * np.sin(angle), 0.25 * np.cos(angle) - 0.3)
    yield from button(FRONT_HOLE, right=165)
    yield from click(on_screen((0, 0, -0.3)))

    def pierced():
        mesh = meshes()[0].data
        return len(mesh.vertices) - len(mesh.edges) + len(mesh.polygons) == 0

    yield from until(pierced)
    assert bpy.context.view_layer.objects.active.name == "Sketch Front"
    assert bpy.context.mode == "PAINT_GREASE_PENCIL"
    assert len(meshes()) == 1
    bpy.context.scene.orthosketch.live = False
    bpy.data.objects["Sketch Side"].scale = (0.8, 0.8, 0.8)
    yield from until(lambda: status().notes)
    yield from screenshot("6-hole-and-warning")


def refining():
    """A correcting stroke and Snap, then quads."""
    with in_viewport():
        bpy.ops.orthosketch.load_example(example="PIG")
    yield from until(lambda: len(status().surveys) == 2)
    yield from button(RECONSTRUCT)
    yield from until(meshes)
    before = module("scene.meshes").read(meshes()[0], np.eye(4)).vertices
    yield from button(SIDE_DRAW)
    along = np.linspace(0, 1, 40)
    ends = [before[np.abs(before[:, 1] - y) < 0.02, 2].max() for y in (0.1, 0.8)]
    yield from draw("side", 0.7 * along + 0.1, np.interp(along, (0, 1), ends) - 0.07 * np.sin(np.pi * along) ** 2)
    yield from button(SNAP)
    yield from until(lambda: bpy.context.mode == "OBJECT", 20)
    after, back = module("scene.meshes").read(meshes()[0], np.eye(4)).vertices, np.abs(before[:, 1] - 0.45) < 0.02
    assert after[back, 2].max() < before[back, 2].max() - 0.07
    yield from click((130, 105))  # Opens the redo panel.
    yield from screenshot("6-snapped")
    settings = bpy.context.scene.orthosketch
    settings.quads, settings.faces = True, 1500
    yield from button(RECONSTRUCT)
    yield from until(lambda: len(meshes()[0].data.polygons) < 2500, 60)
    meshes()[0].show_wire = True
    look_from_aside()
    yield from button(OPTIONS, right=60)
    yield from screenshot("6-quads")
    settings.quads, settings.faces = False, 0
    bpy.ops.wm.read_homefile(use_empty=True, load_ui=False)
    yield 0.5


def lining_up():
    """A mushroom whose cap is drawn at two heights."""
    yield from button(ADD_PLANES)
    angle, stalk = np.linspace(0, np.pi, 40), np.linspace(0, 1, 10)
    for view, below, rim in (("front", FRONT_DRAW, 0.1), ("side", SIDE_DRAW, 0.2)):
        yield from button(below)
        yield from draw(view, 0.9 * np.cos(np.append(angle, 0)), rim + (1 - rim) * np.sin(np.append(angle, 0)))
        yield from draw(view, np.repeat([-0.2, 0.2], 10), rim - (1 + rim) * np.append(stalk, stalk[::-1]))
    yield from until(lambda: "out of line" in "".join(status().notes), 30)
    yield from button(RECONSTRUCT)
    yield from until(meshes)
    points = module("scene.meshes").read(meshes()[0], np.eye(4)).vertices
    assert abs(points[np.hypot(*points.T[:2]) > 0.5, 2].min() - 0.15) < 0.02
    look_from_aside()
    yield from screenshot("6-lined-up")
    bpy.ops.wm.read_homefile(use_empty=True, load_ui=False)
    yield 0.5


def interruptions():
    """Deleting the planes, and opening another file, while a reconstruction runs."""
    yield from button(FRONT_DRAW)
    for interrupt in (
        lambda: bpy.data.objects.remove(bpy.context.scene.orthosketch.active),
        lambda: bpy.ops.wm.read_homefile(use_empty=True, load_ui=False),
    ):
        with in_viewport():
            bpy.ops.orthosketch.load_example(example="PIG")
        with paused_worker():
            with in_viewport():
                bpy.ops.orthosketch.reconstruct("INVOKE_DEFAULT")
            yield 0.1
            interrupt()
        yield from until(lambda: not status().stage, 20)
    yield 1
    assert not meshes()


def images_and_stalls():
    with in_viewport():
        bpy.ops.orthosketch.load_example(example="TEAPOT")
    look_from_aside()
    yield from until(lambda: len(status().surveys) == 3)
    operator, stalls = module("operators.reconstruct").ORTHOSKETCH_OT_reconstruct, []
    original = operator.modal

    def timed(self, context, event):
        started = time.thread_time()
        outcome = original(self, context, event)
        stalls.append(time.thread_time() - started)
        return outcome

    operator.modal = timed
    started = time.thread_time()
    with in_viewport():
        bpy.ops.orthosketch.reconstruct("INVOKE_DEFAULT")
    stalls.append(time.thread_time() - started)
    yield from until(meshes)
    sys.stdout.write(f"longest stall of the main thread: {max(stalls) * 1000:.0f} ms\n")
    yield from screenshot("7-images")


def dialogs_and_errors():
    with in_viewport():
        bpy.ops.orthosketch.load_sheet("INVOKE_DEFAULT")
    windows = bpy.context.window_manager.windows
    yield from until(lambda: len(windows) == 2, 20)
    yield 1
    browser = windows[1].screen.areas[0]
    browser.spaces.active.params.directory, browser.spaces.active.params.filename = bytes(EXAMPLES), "sheet.png"
    yield 0.5
    with bpy.context.temp_override(window=windows[1], area=browser):
        bpy.ops.file.execute()
    yield 3
    yield from screenshot("8-sheet")
    yield from press("RET")
    yield from until(lambda: "sheet.png" in bpy.data.images, 30)

    # A drop calls the operator with a file and no view.
    with in_viewport():
        bpy.ops.orthosketch.load_sketch("INVOKE_DEFAULT", filepath=str(EXAMPLES / "teapot/top.png"))
    yield from screenshot("9-drop")
    yield from press("RET")
    root = bpy.context.scene.orthosketch.active
    yield from until(lambda: root.orthosketch.top.image, 30)
    root.orthosketch.top.image.data = bpy.data.images.new("Empty", 64, 64)
    yield from until(lambda: "is blank" in status().error, 30)
    yield 0.5
    yield from screenshot("10-error")


def session():
    for obj in list(bpy.data.objects):
        bpy.data.objects.remove(obj)
    yield from installation()
    area().spaces.active.show_region_ui = True
    yield 0.5
    region("UI").active_panel_category = "Orthosketch"
    for part in (
        first_mesh,
        cancel_and_undo,
        live_mode_and_marks,
        interruptions,
        refining,
        lining_up,
        images_and_stalls,
        dialogs_and_errors,
    ):
        sys.stdout.write(f"{part.__name__}\n")
        yield from part()
    worker = module("scene.client").start().process
    bpy.ops.preferences.addon_disable(module=ADDON)
    assert worker.poll() is not None
    assert "torch" not in sys.modules


play(session())
