"""The whole engine, with the bundled weights."""

import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from orthosketch.engine import OrthosketchError, Sketch, reconstruct
from orthosketch.engine.data import Options
from orthosketch.engine.frame import VIEW_AXES, VIEWS
from orthosketch.engine.pipeline import preview
from orthosketch.engine.sketches.drawing import prepare
from paper import box, example, line, oval, pixels
from solids import assert_solid, judged

TEAPOT_SIZE = np.array([2.0, 1.24, 1.13])


@pytest.mark.parametrize("views", [views for count in (1, 2, 3) for views in combinations(VIEWS, count)], ids="+".join)
def test_any_subset_of_views_gives_a_full_body(views):
    mesh = reconstruct(**{view: example("teapot")[view] for view in views})
    assert_solid(mesh)
    drawn = sorted({axis for view in views for axis in VIEW_AXES[view]})
    half = TEAPOT_SIZE[drawn] / TEAPOT_SIZE[drawn].max()
    assert mesh.vertices.max(axis=0)[drawn] == pytest.approx(half, abs=0.04)
    assert mesh.vertices.min(axis=0)[drawn] == pytest.approx(-half, abs=0.04)
    assert np.ptp(mesh.vertices, axis=0).min() > 0.4
    assert 10_000 < len(mesh.faces) < 100_000


def test_the_network_gives_five_channels_for_12_views():
    maps = reconstruct(side=example("pig")["side"]).maps
    assert maps.depth.shape == maps.foreground.shape == maps.normals.shape[:3]
    assert len(maps.depth) == 12
    assert 0 <= maps.foreground.min() < maps.foreground.max() <= 1
    assert np.linalg.norm(maps.normals[maps.foreground > 0.5], axis=1) == pytest.approx(1, abs=1e-4)


def test_a_handle_gets_its_hole_and_an_eye_does_not():
    assert judged(reconstruct(**example("teapot"))).euler_number == 0
    assert judged(reconstruct(**example("pig"))).euler_number == 2


def test_marks_overrule_the_network():
    def genus(is_hole):
        ring = Sketch(strokes=(oval(), oval(0.45, 0.45)), marks=((0, 0, is_hole),))
        return 1 - judged(reconstruct(ring, Sketch(strokes=(box(0.25, 1),)))).euler_number // 2

    assert (genus(True), genus(False)) == (1, 0)


def test_results_repeat_exactly():
    first, second = (reconstruct(**example("chair")) for _ in range(2))
    assert np.array_equal(first.vertices, second.vertices)


def test_views_that_disagree_still_give_a_mesh_and_are_named():
    mesh = reconstruct(pixels(oval(1, 1)), pixels(oval(1, 1)), pixels(oval(1, 0.8)))
    assert_solid(mesh)
    assert mesh.notes == ("The top view's proportions disagree with the front and side views by 25%.",)


def test_the_preview_is_a_coarser_mesh_of_the_same_shape():
    mesh = preview(prepare({view: Sketch(path) for view, path in example("teapot").items()}), Options())
    assert_solid(mesh)
    assert np.ptp(mesh.vertices, axis=0) == pytest.approx(TEAPOT_SIZE, abs=0.1)


_POINTS = st.lists(st.tuples(st.integers(-20, 20), st.integers(-20, 20)), min_size=1, max_size=7)
_STROKES = st.lists(
    st.builds(lambda p, closed: np.array(p + p[:closed]) / 20, _POINTS, st.booleans()), min_size=1, max_size=4
)


@settings(max_examples=10)
@given(st.dictionaries(st.sampled_from(VIEWS), _STROKES, min_size=1))
def test_random_strokes_end_in_a_solid_or_a_sentence(views):
    try:
        assert_solid(reconstruct(**{view: Sketch(strokes=tuple(strokes)) for view, strokes in views.items()}))
    except OrthosketchError as error:
        assert str(error).startswith("The")


@settings(max_examples=60)
@given(_STROKES, st.booleans())
def test_random_outlines_are_read_or_refused(strokes, as_image):
    try:
        drawing = prepare({"front": Sketch(pixels(*strokes, size=200)) if as_image else Sketch(strokes=tuple(strokes))})
    except OrthosketchError as error:
        assert str(error).startswith("The front sketch")
    else:
        assert np.isfinite(drawing.canvas[1]).all()
        assert np.abs(drawing.outlines()[0].positions).max() == pytest.approx(1, abs=0.1)


def test_the_engine_needs_no_bpy_and_its_import_no_torch():
    code = (
        "import sys, orthosketch.engine; assert not {'torch', 'scipy', 'cv2'} & set(sys.modules);"
        "from orthosketch.engine.worker import jobs, network_jobs; assert 'bpy' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_symmetric_drawing_gives_an_exactly_symmetric_mesh():
    mesh = reconstruct(**example("chair"))
    assert_solid(mesh)
    assert set(map(tuple, mesh.vertices)) == set(map(tuple, mesh.vertices * (-1, 1, 1)))


def test_a_lone_stick_figure_is_one_piece_with_a_round_head():
    limbs = line((0, 0.6), (0, -0.2)), line((-0.6, 0.1), (0, 0.4), (0.6, 0.1)), line((-0.4, -1), (0, -0.2), (0.4, -1))
    mesh = reconstruct(pixels(oval(0.2, 0.2, (0, 0.8)), *limbs))
    assert judged(mesh).body_count == 1
    assert np.ptp(mesh.vertices, axis=0) == pytest.approx((1.2, 0.4, 2), abs=0.05)


def test_the_same_drawing_gives_the_same_mesh_every_time():
    once, *again = (reconstruct(**example("pig")).vertices for _ in range(3))
    assert all(np.array_equal(once, vertices) for vertices in again)
