"""Reconstruct a bundled example inside Blender, and save a .blend and a picture: `python demo.py [FOLDER]`."""

import sys
from pathlib import Path

import bpy
import orthosketch
from mathutils import Vector
from PIL import Image

SKETCHES = Path(__file__).with_name("teapot")
PICTURE_PX = 600


def render(path: Path) -> None:
    scene = bpy.context.scene
    eye = Vector((2.0, -5.0, 2.2))
    bpy.ops.object.camera_add(location=eye, rotation=eye.to_track_quat("Z", "Y").to_euler())
    scene.camera = bpy.context.object
    scene.camera.data.lens = 90
    # Cycles renders on any machine, with no display or graphics driver.
    scene.render.engine, scene.cycles.samples, scene.render.film_transparent = "CYCLES", 24, True
    scene.render.resolution_x = scene.render.resolution_y = PICTURE_PX
    scene.world = bpy.data.worlds.new("World")
    bpy.ops.object.light_add(type="SUN", rotation=(0.9, -0.4, -0.2))
    bpy.context.object.data.energy, bpy.context.object.data.angle = 3, 0.5
    scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)


def add_sketches(path: Path) -> None:
    """Put the sketches to the left of the render."""
    small = PICTURE_PX // 2
    picture = Image.new("RGB", (2 * PICTURE_PX, PICTURE_PX), "white")
    for view, corner in (("front", (0, 0)), ("side", (small, 0)), ("top", (0, small))):
        picture.paste(Image.open(SKETCHES / f"{view}.png").resize((small, small)), corner)
    with Image.open(path) as rendered:
        picture.paste(rendered, (PICTURE_PX, 0), rendered)
    picture.save(path)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    orthosketch.register()
    bpy.ops.orthosketch.add_planes()
    for view in ("front", "side", "top"):
        bpy.ops.orthosketch.load_sketch(view=view.upper(), filepath=str(SKETCHES / f"{view}.png"))
    bpy.ops.orthosketch.reconstruct()
    render(folder / "demo.png")
    add_sketches(folder / "demo.png")
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "demo.blend"))
    sys.stdout.write(f"Saved {folder / 'demo.blend'} and {folder / 'demo.png'}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "out").resolve())
