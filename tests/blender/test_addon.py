"""Planes, images and Reconstruct from Sketches, in the real bpy."""

import shutil
import subprocess
import sys

import bpy
import numpy as np
import orthosketch
import pytest
from orthosketch import addon
from orthosketch.engine import reconstruct
from orthosketch.scene import client, images, results, sketches
from paper import EXAMPLES, box, drawn, example, oval, waist
from solids import SHAPES, assert_solid, chamfer, plain
from stage import add_stroke, bounds, mesh_of, meshes

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.orthosketch


def root():
    return bpy.context.scene.orthosketch.active


def egg():
    ops.add_planes()
    add_stroke("front", oval(0.5, 0.8, (0.2, 0.1), end=6.2))
    add_stroke("side", oval(0.4, 0.8, (-0.3, 0.1), end=6.2))


EGG_BOUNDS = np.array([[-0.3, -0.7, -0.7], [0.7, 0.1, 0.9]])


def load(name):
    for view, path in example(name).items():
        ops.load_sketch(view=view.upper(), filepath=str(path))


def test_planes_appear_at_the_cursor_and_never_render():
    bpy.context.scene.cursor.location = (1, 2, 3)
    ops.add_planes()
    assert root().matrix_world.translation[:] == (1, 2, 3)
    assert all(obj.hide_render for obj in bpy.context.scene.objects)
    for view in ("Front", "Side", "Top"):
        pencil = bpy.data.objects[f"Sketch {view}"]
        assert (pencil.parent, len(pencil.data.layers), pencil.show_in_front) == (root(), 1, True)
    assert bpy.context.mode == "OBJECT"


def test_images_give_the_same_mesh_as_python_does_in_one_undo_step():
    load("teapot")
    bpy.ops.ed.undo_push()
    assert ops.reconstruct("INVOKE_DEFAULT", True) == {"FINISHED"}
    result = bpy.context.object
    assert bpy.context.selected_objects == meshes() == [result]
    assert all(face.use_smooth for face in result.data.polygons)
    assert not result.data.validate()
    assert_solid(mesh_of(result))
    assert chamfer(mesh_of(result), reconstruct(**example("teapot"))) < 0.008
    bpy.ops.ed.undo()
    assert not meshes()
    assert root().orthosketch.front.image.data


@pytest.mark.parametrize("scale", [0.005, 1, 50, (-1, 2, 1)], ids=str)
def test_the_mesh_lies_on_the_strokes_wherever_the_parent_is(scale):
    egg()
    root().location, root().rotation_euler, root().scale = (3, -2, 1), (0.3, 0.5, 1), np.broadcast_to(scale, 3)
    ops.reconstruct()
    assert bounds(mesh_of(bpy.context.object, root())) == pytest.approx(EGG_BOUNDS, abs=0.008)
    assert bpy.context.object.scale[:] == pytest.approx((1, 1, 1))
    assert_solid(mesh_of(bpy.context.object))


def test_the_mesh_follows_an_image_that_was_moved_and_drawn_over(tmp_path):
    drawn(box(0.6, 1)).save(tmp_path / "box.png")
    ops.load_sketch(view="FRONT", filepath=str(tmp_path / "box.png"))
    root().orthosketch.front.image.location.z += 0.5
    add_stroke("front", waist() + np.array([0, 0.5]))
    ops.reconstruct()
    vertices = mesh_of(bpy.context.object).vertices
    assert (vertices[:, 2].min(), vertices[:, 2].max()) == pytest.approx((-0.5, 1.5), abs=0.02)
    assert vertices[np.abs(vertices[:, 2] - 0.5) < 0.02, 0].max() == pytest.approx(0.3, abs=0.02)


def test_reconstructing_again_replaces_only_an_unedited_result():
    egg()
    ops.reconstruct()
    first = bpy.context.object
    first.name = "Egg"
    first.data.materials.append(bpy.data.materials.new("Shell"))
    first.modifiers.new("Smooth", "SMOOTH")
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.object.mode_set(mode="OBJECT")
    ops.draw(view="SIDE")
    ops.reconstruct()
    assert meshes() == [first] == [bpy.context.object]
    assert (first.name, first.data.materials[0].name, len(first.modifiers)) == ("Egg", "Shell", 1)
    assert len(bpy.data.meshes) == 1

    first.data.vertices[0].co.x += 0.1
    edited = mesh_of(first)
    ops.reconstruct()
    assert len(meshes()) == 2
    assert np.array_equal(mesh_of(first).vertices, edited.vertices)


@pytest.mark.parametrize(
    "edit",
    [
        lambda obj: obj.data.uv_layers.new(),
        lambda obj: obj.vertex_groups.new(),
        lambda obj: obj.shape_key_add(),
        lambda obj: setattr(obj.data.edges[0], "use_seam", True),
        lambda obj: setattr(obj, "location", (3, 0, 0)),
    ],
)
def test_any_work_on_a_result_protects_it(edit):
    ops.add_planes()
    first = results.deliver(root(), plain(SHAPES["box"][0]), bpy.context)
    assert results.deliver(root(), plain(SHAPES["box"][0]), bpy.context) == first
    edit(first)
    assert results.deliver(root(), plain(SHAPES["box"][0]), bpy.context) != first


def test_a_dead_worker_is_reported_and_restarted(monkeypatch):
    egg()
    tell = client.Worker.tell
    with monkeypatch.context() as patch:
        patch.setattr(client.Worker, "tell", lambda self, *order: (tell(self, *order), self.process.kill()))
        with pytest.raises(RuntimeError, match="The engine stopped unexpectedly"):
            ops.reconstruct()
    assert not meshes()
    assert ops.reconstruct() == {"FINISHED"}


@pytest.mark.parametrize(
    ("make", "cause"),
    [(lambda _: None, "does not exist"), (drawn().save, "is blank"), (lambda p: p.write_text("?"), "is not a PNG")],
)
def test_a_bad_sketch_is_named_and_changes_nothing(make, cause, tmp_path):
    make(tmp_path / "bad.png")
    with pytest.raises(RuntimeError, match=rf"^Error: The side sketch \S+bad.png {cause}") as caught:
        ops.load_sketch(view="SIDE", filepath=str(tmp_path / "bad.png"))
    assert "Traceback" not in str(caught.value)
    assert not bpy.data.objects
    assert not bpy.data.images


def test_with_no_sketch_the_button_says_why():
    ops.add_planes()
    with pytest.raises(RuntimeError, match="There is no sketch yet"):
        ops.reconstruct()


def placement(view):
    return images.placement(root(), view, getattr(root().orthosketch, view).image)


def test_flip_and_rotate_turn_the_image():
    load("pig")
    before = placement("side")
    ops.turn_image(view="SIDE", how="FLIP")
    assert placement("side") == pytest.approx(before * [[-1], [1]], abs=1e-3)
    ops.clear(view="FRONT")
    ops.turn_image(view="SIDE", how="ROTATE")
    assert np.sign(placement("side")[:, :2].round(3)).tolist() == [[0, -1], [-1, 0]]


def test_an_image_painted_in_blender_is_read_unsaved():
    load("pig")
    painted = bpy.data.images.new("Painted", 512, 512)
    painted.pixels.foreach_set(np.float32(drawn(oval(1, 0.5, (0, 0.3))).convert("RGBA"))[::-1].ravel() / 255)
    root().orthosketch.front.image.data = painted
    read = sketches.read_view(root(), "front", bpy.context).image
    assert np.array_equal(read[..., 0], drawn(oval(1, 0.5, (0, 0.3))))


def test_a_sheet_loads_with_proposed_or_chosen_roles():
    ops.load_sheet(filepath=str(EXAMPLES / "sheet.png"))
    assert [sketches.has_sketch(root(), view, bpy.context) for view in ("front", "side", "top")] == [True, True, False]
    ops.load_sheet(filepath=str(EXAMPLES / "sheet.png"), roles=[{"name": "", "role": role} for role in ("SKIP", "TOP")])
    assert [sketches.has_sketch(root(), view, bpy.context) for view in ("front", "side", "top")] == [False, False, True]


def test_an_example_never_replaces_sketches():
    egg()
    first = root()
    ops.load_example(example="CHAIR")
    assert root() != first
    assert not first.orthosketch.front.image


def test_a_saved_file_reopens_whole_and_opens_without_the_addon(tmp_path):
    shutil.copy(example("pig")["side"], tmp_path)
    ops.load_sketch(view="SIDE", filepath=str(tmp_path / "side.png"))
    add_stroke("front", oval(0.5, 0.7))
    ops.reconstruct()
    before = mesh_of(bpy.context.object)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "pig.blend"))
    (tmp_path / "side.png").unlink()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "pig.blend"))
    ops.reconstruct()
    (result,) = meshes()
    assert np.array_equal(mesh_of(result).vertices, before.vertices)

    orthosketch.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "pig.blend"))
        assert len(meshes()[0].data.vertices) == len(before.vertices)
        assert bpy.data.objects["Side Image"].data.size[0] == 640
    finally:
        orthosketch.register()


def test_every_button_and_setting_has_a_tooltip():
    for cls in addon.CLASSES:
        assert cls.__doc__ or not issubclass(cls, bpy.types.Operator)
        for name, declared in getattr(cls, "__annotations__", {}).items():
            assert declared.keywords.get("description"), (cls, name)


def test_blender_imports_no_torch_exits_by_itself_and_leaves_no_worker():
    code = (
        "import sys, bpy, orthosketch; orthosketch.register(); bpy.ops.orthosketch.load_example();"
        "assert not {'torch', 'open3d', 'scipy'} & set(sys.modules);"
        "from orthosketch.scene import client; sys.stderr.write(f'\\n{client.start().folder}')"
    )
    # The worker shares this pipe, so the run ends only when the worker has.
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert run.returncode == 0, run.stderr
    assert not (EXAMPLES / run.stderr.splitlines()[-1]).exists()


def test_a_set_stored_in_format_1_opens_whole():
    bpy.ops.wm.open_mainfile(filepath=str(EXAMPLES.parent / "tests/stored/set-format-1.blend"))
    views = sketches.read_all(root(), bpy.context)
    assert len(views["front"].strokes) == 2
    assert views["front"].marks == ((0, 0.25, False),)
    assert views["side"].image.startswith(b"\x89PNG")
    assert views["side"].placement[0, 0] < 0
