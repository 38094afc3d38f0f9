"""Generated turnarounds and blueprints."""

import numpy as np
import pytest
from orthosketch.engine import Mesh, OrthosketchError, split_sheet
from orthosketch.training import animals, parts
from orthosketch.training.drawings import line_drawing
from orthosketch.training.shapes import normalise
from PIL import Image, ImageDraw, ImageOps
from scipy.spatial.transform import Rotation

#: Each drawing's sketch view, and how far the model is turned for it.
POSES = {"front": ("front", 0), "side": ("side", 0), "top": ("top", 0), "back": ("front", 180)}
POSES |= {"other side": ("side", 180), "three-quarter": ("front", -45), "top facing left": ("top", -90)}
CELL_PX = 460
_BODY = parts.place(parts.prism(), (0.45, 1, 0.25))
MODELS = {
    "creature": normalise(animals.cartoon(np.random.default_rng(4))),
    "truck": normalise(parts.join(_BODY, parts.place(parts.prism(), (0.35, 0.3, 0.2), (0, -0.5, 0.45)))),
}


def sheet(model, rows, guides=None, dimensions=None):
    """The image and each view's box. `guides` and `dimensions` are a grey level and a width."""
    image = Image.new("L", (CELL_PX * max(map(len, rows)) + 80, CELL_PX * len(rows) + 120), 255)
    pen, boxes = ImageDraw.Draw(image), []
    for row, names in enumerate(rows):
        for column, name in enumerate(names):
            view, degrees = POSES[name]
            turned = Rotation.from_euler("z", degrees, degrees=True).apply(model.vertices) * 0.9
            ink = ImageOps.invert(Image.fromarray(line_drawing(Mesh(turned, model.faces), view, 400)))
            corner = (40 + column * CELL_PX, 40 + row * CELL_PX)
            left, top, right, bottom = np.add(ink.getbbox(), corner * 2).tolist()
            if guides and not column:
                for y in (top + 1, bottom - 2):
                    pen.line((15, y, image.width - 15, y), *guides)
            if dimensions:
                for x in (left + 1, right - 2):
                    pen.line((x, (top + bottom) // 2, x, bottom + 38), *dimensions)
                pen.line((left, bottom + 30, right, bottom + 30), *dimensions)
                pen.text(((left + right) / 2, bottom + 18), "1250", 0, anchor="mm", font_size=14)
            image.paste(0, corner, ink)
            pen.text(((left + right) / 2, bottom + 65), name.upper(), 0, anchor="mm", font_size=24)
            boxes.append((left, top, right, bottom))
    pen.text((30, image.height - 24), "Drawn for the tests, free to use for any purpose", 60, font_size=15)
    return np.asarray(image), boxes


LAYOUTS = {
    "pair": [["front", "side"]],
    "column": [["front"], ["side"], ["top"]],
    "blueprint": [["front", "side"], ["top"]],
    "turned top": [["side", "front"], ["top facing left"]],
    "turnaround": [["front", "three-quarter", "side", "back"]],
    "grid": [["front", "side", "back"], ["top", "other side", "three-quarter"]],
}
RULINGS = {"plain": {}, "grey guides": {"guides": (130, 1)}, "thin dimensions": {"dimensions": (0, 1)}}
RULINGS["both"] = RULINGS["grey guides"] | RULINGS["thin dimensions"]


def assert_boxes(views, boxes):
    assert len(views) == len(boxes)
    assert np.array([view.box for view in views]) == pytest.approx(np.array(boxes), abs=6)


@pytest.mark.parametrize("rulings", RULINGS)
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("model", MODELS)
def test_sheets_are_split_into_the_right_boxes_and_roles(model, layout, rulings):
    image, boxes = sheet(MODELS[model], LAYOUTS[layout], **RULINGS[rulings])
    views = split_sheet(image)
    assert_boxes(views, boxes)
    names = [name.split()[0] for row in LAYOUTS[layout] for name in row]
    assert [view.role for view in views] == [name if name in ("front", "side", "top") else None for name in names]


@pytest.mark.parametrize("rulings", [{"guides": (0, 2)}, {"dimensions": (0, 2)}], ids=str)
def test_rulings_as_heavy_as_the_pen_are_still_told_from_a_curved_figure(rulings):
    image, boxes = sheet(MODELS["creature"], LAYOUTS["turnaround"], **rulings)
    assert_boxes(split_sheet(image), boxes)


@pytest.mark.parametrize("rulings", [{"guides": (0, 2)}, {"dimensions": (0, 2)}], ids=str)
def test_rulings_as_heavy_as_the_pen_leave_the_edges_of_a_box(rulings):
    image, boxes = sheet(parts.place(parts.prism(), (0.6, 1, 0.7)), [["front", "side"]], **rulings)
    assert_boxes(split_sheet(image), boxes)


def test_boxes_are_in_the_pixels_of_a_large_sheet():
    image, boxes = sheet(MODELS["creature"], LAYOUTS["pair"])
    views = split_sheet(np.kron(image, np.ones((5, 5), np.uint8)))
    assert np.array([view.box for view in views]) / 5 == pytest.approx(np.array(boxes), abs=3)


def test_a_blank_sheet_is_refused():
    with pytest.raises(OrthosketchError, match="The sheet is blank"):
        split_sheet(np.full((300, 400), 255, np.uint8))
