"""Round shapes are exactly round, and others are left as they are."""

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from orthosketch.engine import Sketch, reconstruct
from orthosketch.engine.data import Options
from orthosketch.engine.sketches.drawing import prepare
from orthosketch.engine.sketches.holes import open_holes
from orthosketch.engine.topology import triangles
from orthosketch.engine.turning import turned
from paper import box, line, oval, pixels
from solids import assert_solid, is_symmetric, judged, plain

GOBLET = (0.5, 1), (0.55, 0.5), (0.06, 0.1), (0.06, -0.85), (0.45, -0.9), (0.45, -1)
BOWL = (0, -0.4), (0.5, -0.4), (1, 0.4), (0.92, 0.4), (0.46, -0.32), (0, -0.32)


def both_sides(*points):
    return line(*points, *((-x, y) for x, y in points[::-1]), points[0])


def revolved(*points, fineness=3):
    return trimesh.creation.revolve(np.array(points), sections=48).subdivide(iterations=fineness)


def turn(mesh, options=None, **views):
    """What becomes of a raw `mesh`, if anything."""
    drawing = prepare({view: Sketch(pixels(*strokes)) for view, strokes in views.items()})
    made = turned(plain(mesh), drawing, options or Options(), drawing.symmetric)
    return made and made[0]


def widest(mesh, height):
    """The least and the greatest radius of the section at a `height`."""
    ends = trimesh.intersections.mesh_plane(judged(mesh), (0, 0, 1), (0, 0, height)).reshape(-1, 3)
    return np.sort(np.hypot(*ends.T[:2]))[[0, -1]]


def test_a_goblet_is_round_with_crisp_edges_on_its_outline():
    image = pixels(both_sides(*GOBLET))
    goblet = reconstruct(image, image)
    assert_solid(goblet)
    assert goblet.symmetric
    assert is_symmetric(goblet.vertices)
    assert widest(goblet, -0.95) == pytest.approx([0.45, 0.45], abs=0.004)
    assert widest(goblet, -0.4) == pytest.approx([0.06, 0.06], abs=0.004)
    foot = goblet.vertices[goblet.vertices[:, 2] == goblet.vertices[:, 2].min()]
    assert np.hypot(*foot.T[:2]).max() == pytest.approx(0.45, abs=0.004)


def test_a_wobble_is_averaged_away_unless_symmetry_is_off():
    def wobbly(phase):
        ring = oval()
        return pixels(ring * (1 + 0.012 * np.sin(np.linspace(0, 10 * np.pi, len(ring)) + phase))[:, None])

    on, off = (reconstruct(wobbly(0), wobbly(2), symmetry=symmetry) for symmetry in (None, False))
    assert np.ptp(widest(on, 0.3)) < 0.01 < np.ptp(widest(off, 0.3))


def test_a_bowl_keeps_its_hollow_and_loses_its_lumps():
    raw = revolved(*BOWL, fineness=5)
    floor = (np.abs(raw.vertices[:, 2] + 0.32) < 0.001) & (np.hypot(*raw.vertices.T[:2]) < 0.4)
    raw.vertices[floor, 2] += 0.06 * np.sin(8 * raw.vertices[floor, 0])
    outline = [both_sides((0.5, -0.4), (1, 0.4))]
    bowl = turn(raw, front=outline, side=outline)
    assert_solid(bowl)
    assert judged(bowl).volume == pytest.approx(revolved(*BOWL).volume, rel=0.1)
    assert np.ptp(bowl.vertices, axis=0) == pytest.approx([2, 2, 0.8], abs=0.01)


@pytest.mark.parametrize("options", [Options(), Options(faces=3000), Options(quads=2000), Options(quads=100)])
@pytest.mark.parametrize("axis", [0, 1])
def test_a_ring_on_its_side_gets_the_drawn_hole_and_meets_the_budget(axis, options):
    raw = trimesh.creation.annulus(0.42, 0.98, 0.5, 64).subdivide(iterations=3)
    raw.apply_transform(trimesh.transformations.rotation_matrix(np.pi / 2, np.eye(3)[1 - axis]))
    face, edge = ("side", "front")[axis], ("front", "side")[axis]
    hole = Sketch(strokes=(oval(), oval(0.4, 0.4)), marks=((0, 0, True),))
    drawing = prepare({face: hole, edge: Sketch(strokes=(box(0.25),))})
    drawing = open_holes(drawing, {view: np.ones(f.cells.max() + 1) for view, f in drawing.figures.items()})
    ring, symmetric = turned(plain(raw), drawing, options, True)
    radii = np.linalg.norm(np.delete(ring.vertices, axis, 1), axis=1)
    assert (radii.min(), radii.max()) == pytest.approx((0.4, 1), abs=0.006)
    assert symmetric
    assert is_symmetric(ring.vertices)
    assert_solid(triangles(ring) if options.quads else ring)
    budget = options.quads or options.faces or 40_000
    assert ring.faces.shape[1] == (4 if options.quads else 3)
    assert 0.5 * budget < len(ring.faces) <= budget


def test_what_is_not_round_is_left_alone():
    drum = trimesh.creation.cylinder(1, 2, 64).subdivide(iterations=3)
    knob = line((1, -1), (1, 0), (1.05, 0), (1.05, 0.1), (1, 0.1), (1, 1), (-1, 1), (-1, -1), (1, -1))
    assert turn(drum, front=[box()], side=[box()], top=[oval()])
    assert not turn(trimesh.creation.box((2, 2, 2)), front=[box()], side=[box()])
    assert not turn(drum, front=[knob], side=[box()])
    angles = np.linspace(0, 2 * np.pi, 13)
    twelve = line(*np.column_stack([np.cos(angles), np.sin(angles)]))
    assert not turn(drum, front=[box()], side=[box()], top=[twelve])


def test_a_circle_makes_a_hidden_post_round_unless_it_stands_on_legs():
    top, plank = trimesh.creation.cylinder(1, 0.2, 64), trimesh.creation.box((0.2, 1, 1.8))
    table = (top.apply_translation((0, 0, 0.9)) + plank.apply_translation((0, 0, -0.1))).subdivide(iterations=3)
    made = turn(table, front=[box(1, 0.1, (0, 0.9)), box(0.1, 0.9, (0, -0.1))], top=[oval()])
    assert widest(made, 0) == pytest.approx(0.1, abs=0.005)
    legs = [trimesh.creation.box((0.2, 1, 1.8)).apply_translation((x, 0, -0.1)) for x in (-0.6, 0.6)]
    front = [box(1, 0.1, (0, 0.9)), *(box(0.1, 0.9, (x, -0.1)) for x in (-0.6, 0.6))]
    assert not turn((top + legs[0] + legs[1]).subdivide(iterations=3), front=front, top=[oval()])


def test_a_drawn_relief_is_kept():
    drum = trimesh.creation.cylinder(1, 2, 64).subdivide(iterations=3)
    door = (np.abs(drum.vertices[:, [0, 2]]) < 0.25).all(axis=1) & (drum.vertices[:, 1] < -0.9)
    drum.vertices[door, 1] += 0.03
    assert turn(drum, front=[box()], side=[box()])
    assert not turn(drum, front=[box(), box(0.25, 0.25)], side=[box()])


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.lists(st.floats(0.1, 0.9), min_size=2, max_size=7), st.booleans())
def test_any_profile_gives_a_solid_on_its_outline(radii, in_quads):
    points = list(zip(radii, np.linspace(-1, 1, len(radii)), strict=True))
    options = Options(quads=4000 if in_quads else None)
    made = turn(revolved((0, -1), *points, (0, 1)), options, front=[both_sides(*points)])
    made = triangles(made) if in_quads else made
    assert_solid(made)
    assert judged(made).volume == pytest.approx(revolved((0, -1), *points, (0, 1)).volume, rel=0.06, abs=0.004)
