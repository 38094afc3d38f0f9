"""From lines to a filled, registered outline."""

import numpy as np
import pytest
from orthosketch.engine import Sketch
from orthosketch.engine.frame import CANVAS_PITCH, CANVAS_RADIUS, VIEWS, pixel_centres
from orthosketch.engine.sketches import raster
from orthosketch.engine.sketches.drawing import prepare
from orthosketch.engine.sketches.holes import open_holes
from orthosketch.engine.sketches.tremor import trembles
from orthosketch.training import parts
from orthosketch.training.drawings import line_drawing
from orthosketch.training.shaky import shaky
from paper import box, drawn, example, line, oval, pixels, read, waist
from PIL import Image, ImageDraw, ImageOps


@pytest.mark.parametrize("pen", [1, 4, 20])
def test_the_outline_runs_through_the_middle_of_the_pen(pen):
    _, bounds = read(image=pixels(oval(1, 0.6), pen=pen))
    assert bounds == pytest.approx(np.array([[-1, -0.6], [1, 0.6]]), abs=0.006)


def test_a_second_line_inside_the_outline_is_not_taken_for_a_wide_pen():
    _, bounds = read(image=pixels(box(1, 0.6), box(0.97, 0.57), pen=2))
    assert bounds == pytest.approx(np.array([[-1, -0.6], [1, 0.6]]), abs=0.004)


def test_the_outline_is_found_to_a_fraction_of_a_pixel():
    rng, errors = np.random.default_rng(0), []
    for half in rng.uniform((0.9, 0.4), (1, 0.8), (6, 2)):
        across = np.abs(pixel_centres(512, 1.2))
        distance_px = np.maximum(across - half[0], across[:, None] - half[1]) * 512 / 2.4
        image = np.uint8(255 * (np.abs(distance_px) - 0.75).clip(0, 1))
        errors.append((read(image=image)[1][1] - half) * 512 / 2.4)
    assert np.abs(errors).mean() < 0.15


@pytest.mark.parametrize(("tremor", "closed"), [(0.008, True), (0, False)])
def test_a_small_gap_between_two_bodies_is_a_slip_only_in_an_unsteady_hand(tremor, closed):
    upper = line((-1, 0.02), (-1, 1), (1, 1), (1, 0), (0.7, 0), (0.7, 0.3), (-0.7, 0.3), (-0.7, 0.02), (-1, 0.02))
    upper += tremor * np.random.default_rng(0).normal(size=upper.shape)
    solid, _ = read(image=pixels(upper, upper * (1, -1)))
    assert solid(0, 0) == closed


def test_a_stroke_that_stops_short_does_not_open_a_band_between_two_bodies():
    ends = line((-1, -0.05), (-1, 0.05)), line((1, -0.05), (1, 0.015))
    solid, _ = read(image=pixels(box(1, 0.45, (0, 0.5)), box(1, 0.45, (0, -0.5)), *ends, pen=2))
    assert solid(0, 0)


@pytest.mark.parametrize(("gap_in_side_view", "bridged"), [(None, True), (0, False), (0.2, False)])
def test_a_gap_right_across_one_view_is_bridged_unless_another_shows_it(gap_in_side_view, bridged):
    def split(at, wide):
        return box(wide, (0.92 - at) / 2, (0, (1.08 + at) / 2)), box(0.6, (0.92 + at) / 2, (0, (at - 1.08) / 2))

    side = (box(0.6, 1),) if gap_in_side_view is None else split(gap_in_side_view, 0.6)
    row = prepare({"front": Sketch(strokes=split(0, 1)), "side": Sketch(strokes=side)}).canvas[1][0, 128]
    assert (row < 0).sum() * CANVAS_PITCH == pytest.approx(1.2 * bridged, abs=0.03)


@pytest.mark.parametrize(("right", "solid_sides"), [(0.2, [False, False]), (0.35, [False, True])])
def test_cells_that_mirror_each_other_are_judged_alike(right, solid_sides):
    drawing = prepare({"front": Sketch(strokes=(box(), box(0.2, 0.2, (-0.5, 0)), box(right, right, (0.5, 0))))})
    odds = np.interp(pixel_centres(256, CANVAS_RADIUS), (-0.7, -0.3, 0), (0.2, 0.2, 0.6))
    odds = np.where(np.abs(pixel_centres(256, CANVAS_RADIUS))[:, None] < 0.4, odds, 1)
    odds = {"front": drawing.figures["front"].cell_means(drawing.onto_figure("front", odds))}
    assert (open_holes(drawing, odds).canvas[1][0, 128, [70, 186]] < 0).tolist() == solid_sides


def test_many_steady_corners_are_no_tremor():
    angle = np.linspace(0, 2 * np.pi, 41)
    star = line(*np.column_stack([np.cos(angle), np.sin(angle)]) * np.resize((1, 0.75), 41)[:, None])
    clean = pixels(star, pen=2)
    assert not trembles(raster.fill(clean < 128))
    assert trembles(raster.fill(shaky(clean, np.random.default_rng(0)) < 128))


def test_a_bumpy_outline_is_smoothed_only_if_the_other_view_trembles_too():
    angle = np.linspace(0, 2 * np.pi, 2000)
    bumpy = pixels(np.column_stack([np.cos(angle), np.sin(angle)]) * (1 + 0.003 * np.sin(45 * angle))[:, None])

    def ripple(side):
        rim = prepare({"front": Sketch(bumpy), "side": Sketch(side)}).outlines()[0].positions
        return abs(np.mean((np.hypot(*rim.T) - 1) * np.exp(45j * np.arctan2(*rim.T))))

    assert ripple(pixels(box())) > 1.5 * ripple(bumpy)


def test_a_tremor_does_not_enlarge_the_box():
    clean = pixels(box(1, 0.6))
    drawings = [
        prepare({"front": Sketch(image, np.array([[512, 0, 0], [0, 512, 0]]))})
        for image in (clean, *(shaky(clean, np.random.default_rng(seed)) for seed in range(6)))
    ]
    true, *found = (2 * drawing.scale for drawing in drawings)
    assert np.mean(found) == pytest.approx(true, abs=2.5)


@pytest.mark.parametrize("gap", [0.02, 0.1, 0.25])
def test_a_gap_does_not_leak(gap):
    solid, _ = read(oval(start=gap / 2, end=2 * np.pi - gap / 2))
    assert solid(0, 0)
    assert solid(0.95, 0)


def test_a_vase_with_an_open_mouth_is_solid():
    solid, _ = read(image=pixels(oval(0.8, 0.9, start=1.9, end=2 * np.pi + 1.24)))
    assert solid(0, 0)
    assert solid(0, 0.8)


def test_the_space_between_close_feet_stays_open():
    legs = line((-1, -1), (-0.03, -1), (-0.03, -0.8), (-0.5, -0.8), (-0.5, 0.4), (0, 0.4))
    outline = np.vstack([line((0, 1), (-1, 1), (-1, -1)), legs])
    solid, _ = read(outline, outline * (-1, 1))
    assert solid(-0.75, 0)
    assert not solid(0, -0.2)


@pytest.mark.parametrize(("loose_end", "closed"), [(True, True), (False, False)])
def test_a_narrow_band_that_is_left_open_is_a_slot_only_if_no_stroke_ends_there(loose_end, closed):
    outline = line((1, 0.04), (1, 1), (-1, 1), (-1, -1), (1, -1), (1, -0.04), (-0.8, -0.04), (-0.8, 0.04), (1, 0.04))
    stub = [line((1, 0.1), (1, 0.02))] if loose_end else []
    solid, _ = read(image=pixels(outline, *stub, pen=2))
    assert solid(0, 0) == closed


@pytest.mark.parametrize(("half_width", "closed"), [(0.025, True), (0.2, False)])
def test_two_lines_make_one_open_ended_leg_only_if_they_are_close(half_width, closed):
    solid, _ = read(
        image=pixels(oval(0.6, 0.4, (0, 0.6)), *(line((x, 0.23), (x, -1)) for x in (-half_width, half_width)), pen=2)
    )
    assert solid(0, -0.5) == closed


def test_a_base_line_that_meets_neither_wall_closes_the_outline():
    solid, bounds = read(
        image=pixels(line((-1, -0.7), (-1, 0.8), (1, 0.8), (1, -0.7)), line((-0.96, -0.78), (0.96, -0.78)))
    )
    assert solid(0, -0.5)
    assert bounds[0, 1] == pytest.approx(-0.78, abs=0.02)


def test_a_caption_under_two_stick_legs_is_no_base_line():
    page = drawn(box(0.5, 0.3, (0, 0.7)), *(line((x, 0.4), (x, -0.8)) for x in (-0.3, 0.3)))
    ImageDraw.Draw(page).text((256, 441), "FRONT VIEW", 0, anchor="mt", font_size=21)
    solid, bounds = read(image=np.asarray(page))
    assert not solid(0, -0.3)
    assert bounds[0, 1] == pytest.approx(-0.8, abs=0.02)


def test_lines_inside_an_outline_with_a_gap_are_no_clutter():
    eye = line((-0.4, 0.3), (-0.2, 0.3))
    plain, face = (prepare({"front": Sketch(pixels(oval(start=0.1, end=6.2), *more))}) for more in ([], [eye]))
    assert face.canvas[0].sum() > 1.02 * plain.canvas[0].sum()


def test_overshoots_are_trimmed_and_an_aerial_is_kept():
    sides = [line((-1.08, y), (1.08, y)) for y in (-0.5, 0.5)] + [line((x, -0.57), (x, 0.57)) for x in (-1, 1)]
    _, bounds = read(image=pixels(*sides, line((0, 0.5), (0, 0.62))))
    assert bounds == pytest.approx(np.array([[-1, -0.5], [1, 0.62]]), abs=0.025)


def test_a_doubled_stroke_is_no_limb():
    solid, _ = read(image=pixels(oval(0.9, 0.9), oval(0.95, 0.95, start=-0.4, end=0.4)))
    assert solid(0.925, 0)


def test_a_single_line_becomes_a_thin_limb():
    solid, _ = read(image=pixels(oval(0.4, 0.4, (0, 0.5)), line((0, 0.1), (0, -1)), pen=4))
    assert solid(0, -0.7)
    assert not solid(0.05, -0.7)


def test_a_light_dimension_line_that_touches_the_outline_is_no_part_of_it():
    marks = pixels(line((-0.8, 0), (-0.8, -1)), line((0.8, 0), (0.8, -1)), line((-0.8, -0.9), (0.8, -0.9)), pen=1)
    solid, bounds = read(image=np.minimum(pixels(oval(0.8, 0.6), pen=4), marks))
    assert not solid(0.7, -0.55)
    assert bounds[0, 1] == pytest.approx(-0.6, abs=0.02)


@pytest.mark.parametrize("over_image", [False, True])
@pytest.mark.parametrize("depth", [0.3, -0.3])
def test_a_newer_stroke_along_the_outline_replaces_that_stretch(depth, over_image):
    stroke = waist(depth=depth)
    solid, _ = read(stroke, image=pixels(box(0.6, 1))) if over_image else read(box(0.6, 1), stroke)
    assert solid(0.6 - depth - 0.03, 0)
    assert not any(solid(x, 0) for x in np.arange(0.63 - depth, 0.95, 0.005))
    assert solid(0.55, 0.8)
    assert solid(-0.55, 0)


@pytest.mark.parametrize("half_width", [0.02, 0.03, 0.04])
def test_the_second_side_of_a_thin_leg_does_not_replace_the_first(half_width):
    solid, _ = read(oval(0.6, 0.4, (0, 0.6)), *(line((x, 0.21), (x, -1)) for x in (-half_width, half_width)))
    assert all(solid(x, -0.5) for x in (-0.7 * half_width, 0, 0.7 * half_width))


@pytest.mark.parametrize("inner", [line((-1, 0), (1, 0)), line((-0.71, 0.71), (0.71, 0.71)), oval(0.5, 0.3, end=3)])
def test_a_belt_a_lid_or_a_smile_cuts_nothing_off(inner):
    solid, _ = read(oval(), inner)
    assert solid(0, 0.9)
    assert solid(0, -0.9)


@pytest.mark.parametrize("pen", [2, 3, 4, 6])
@pytest.mark.parametrize("stride", [0.15, 0.35, 0.6])
def test_a_stick_figure_holds_together_at_its_joints(pen, stride):
    body = oval(0.2, 0.2, (0, 0.75)), line((0, 0.55), (0, -0.2)), line((-0.6, 0.1), (0, 0.4), (0.6, 0.1))
    figure = prepare({"front": Sketch(pixels(*body, line((-stride, -1), (0, -0.2), (stride, -1)), pen=pen))})
    assert raster.label(figure.figures["front"].distance < 0)[1] == 1


def _mismatch(sketches, clean):
    ours, theirs = (prepare({view: Sketch(image) for view, image in s.items()}) for s in (sketches, clean))
    return ((ours.canvas[1] < 0) ^ (theirs.canvas[1] < 0)).sum() / (theirs.canvas[1] < 0).sum(), ours.notes


def test_views_at_unrelated_scales_and_margins_are_fitted():
    clean, odd = example("teapot"), {}
    for (view, path), size, border in zip(clean.items(), (400, 1500, 777), (0, (300, 0, 10, 90), 200), strict=True):
        odd[view] = np.asarray(ImageOps.expand(Image.open(path).resize((size, size)), border, 255))
    mismatch, notes = _mismatch(odd, clean)
    assert mismatch < 0.02
    assert not notes


@pytest.mark.parametrize("quarters", [1, -1])
def test_a_top_view_turned_by_a_quarter_is_turned_back(quarters):
    clean = example("teapot")
    mismatch, notes = _mismatch(clean | {"top": np.rot90(Image.open(clean["top"]), quarters)}, clean)
    assert mismatch < 0.01
    assert "turned by a quarter" in notes[0]


def test_a_side_view_that_faces_the_other_way_is_mirrored():
    cab, bed = ((0.45, 0.3, 0.4), (0, -0.7, 0)), ((0.35, 0.7, 0.2), (0, 0.3, -0.2))
    truck = parts.join(*(parts.place(parts.prism(), *part) for part in (cab, bed)))
    clean = {view: line_drawing(truck, view) for view in VIEWS}
    mismatch, notes = _mismatch(clean | {"side": clean["side"][:, ::-1]}, clean)
    assert mismatch < 0.01
    assert "mirrored" in notes[0]


def test_strokes_that_disagree_meet_halfway_and_are_named():
    drawing = prepare({"front": Sketch(strokes=(oval(0.5, 1),)), "side": Sketch(strokes=(oval(0.5, 0.8),))})
    assert drawing.scale == pytest.approx(0.9, abs=0.005)
    assert drawing.notes == ("The front and side views disagree in height by 22%.",)


def handle(wide, high, short=0.0):
    return oval(wide, high, (0, 0.3), 0, np.pi - short / high)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("apart", [0.04, 0.06])
def test_the_second_line_of_a_narrow_handle_does_not_replace_the_first(apart, order):
    arcs = [handle(0.45, 0.7), handle(0.45 - apart, 0.7 - apart)][::order]
    figure = prepare({"front": Sketch(strokes=(box(0.8, 0.65, (0, -0.35)), *arcs))}).figures["front"]
    assert len(np.unique(figure.cells)) == 1 + 3


@pytest.mark.parametrize("pen", [2, 6])
@pytest.mark.parametrize(("short", "areas"), [(0.03, 3), (0.07, 3), (0.2, 2)])
def test_an_inner_line_that_stops_just_short_still_parts_two_areas(short, areas, pen):
    image = pixels(box(0.8, 0.65, (0, -0.35)), handle(0.5, 0.7), handle(0.3, 0.5, short), pen=pen)
    assert len(np.unique(prepare({"front": Sketch(image)}).figures["front"].cells)) == 1 + areas


def test_hatching_is_not_run_on_to_the_outline():
    hatching = [line((x, -0.94), (x, 0.94)) for x in np.linspace(-0.9, 0.9, 25)]
    assert len(np.unique(prepare({"front": Sketch(pixels(box(), *hatching))}).figures["front"].cells)) == 1 + 1
