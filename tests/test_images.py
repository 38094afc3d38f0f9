"""One drawing, saved in the ways that people save them."""

import struct
import zlib

import numpy as np
import pytest
from orthosketch.engine import OrthosketchError, Sketch, reconstruct
from orthosketch.engine.sketches.drawing import prepare
from orthosketch.training.score import score
from paper import drawn, example, line
from PIL import Image, ImageDraw, ImageOps
from scipy import ndimage
from solids import plain

SKETCHES = example("teapot")


def _exif_sideways(image, path):
    exif = Image.Exif()
    exif[0x0112] = 6
    image.transpose(Image.Transpose.ROTATE_90).save(path, "JPEG", exif=exif, quality=90)


def _transparent(colour):
    return lambda image: Image.merge("RGBA", [*Image.new("RGB", image.size, colour).split(), ImageOps.invert(image)])


def _shaded(image):
    light = np.linspace(0.45, 0.95, image.width) * np.linspace(0.8, 1, image.height)[:, None]
    grain = np.random.default_rng(0).normal(0, 2, light.shape)
    return Image.fromarray((np.asarray(image) * light + grain).clip(0, 255).astype(np.uint8))


def _on_table(image):
    sheet = ImageOps.colorize(_shaded(image), "black", "ivory").convert("RGBA")
    photo = Image.new("RGB", (900, 800), (50, 35, 25))
    photo.paste(sheet, (110, 70))
    return photo


def _cluttered(image):
    image = ImageOps.expand(image, 60, 255)
    pen = ImageDraw.Draw(image)
    pen.rectangle((8, 8, image.width - 9, image.height - 9), outline=0, width=3)
    pen.text((230, 660), "Teapot, seen from here", 0, font_size=26)
    for x, y in ((60, 80), (700, 120), (90, 600)):
        pen.ellipse((x, y, x + 4, y + 4), 0)
    return image


def _coloured_in(image):
    inside = ndimage.binary_fill_holes(np.asarray(image) < 128)
    colours = np.where(inside[..., None], (0.95, 0.8, 0.55), 1) * np.asarray(image)[..., None]
    return Image.fromarray(colours.astype(np.uint8))


def _on_ruled_paper(image):
    ruling = np.ones((image.height, image.width, 3))
    ruling[::28], ruling[:, 40] = (0.65, 0.78, 0.95), (0.95, 0.6, 0.6)
    return Image.fromarray((ruling * np.asarray(image)[..., None]).astype(np.uint8))


#: These must give the same mesh.
SAVES = {
    "inverted": ImageOps.invert,
    "compressed": (lambda image, path: image.save(path, "JPEG", quality=35),),
    "sideways": (_exif_sideways,),
    "transparent": _transparent("black"),
    "16 bits": lambda image: Image.fromarray(np.asarray(image).astype(np.uint16) * 257),
    "recoloured": lambda image: ImageOps.colorize(image, "hotpink", "lightyellow"),
    "shaded": _shaded,
    "padded and enlarged": lambda image: ImageOps.expand(image, (300, 40, 90, 500), 255).resize((2575, 2950)),
}
#: These must give the same outline.
MORE_SAVES = {
    "palette": lambda image: image.convert("RGB").quantize(8),
    "one bit": lambda image: image.convert("1", dither=Image.Dither.NONE),
    "white on transparent": _transparent("white"),
    "faint": lambda image: ImageOps.colorize(image, "#d0d0d0", "white"),
    "cropped to the ink": lambda image: image.crop(ImageOps.invert(image).getbbox()),
    "on a table": _on_table,
    "on ruled paper": _on_ruled_paper,
    "cluttered": _cluttered,
    "coloured in": _coloured_in,
    "silhouette": lambda image: Image.fromarray(~ndimage.binary_fill_holes(np.asarray(image) < 128)),
    "cmyk": (lambda image, path: image.convert("CMYK").save(path, "JPEG"),),
    **{kind: (lambda image, path, kind=kind: image.save(path, kind),) for kind in ("WEBP", "TIFF", "BMP", "GIF")},
}


def saved(way, view, folder):
    path, image = folder / f"{view} théière.PNG", Image.open(SKETCHES[view])
    if isinstance(way, tuple):
        way[0](image, path)
    else:
        way(image).save(path, "PNG", compress_level=1)
    return path


def silhouette(source):
    return prepare({"front": Sketch(source)}).canvas[1][0] < 0


@pytest.fixture(scope="module")
def clean():
    return reconstruct(SKETCHES["front"], SKETCHES["side"])


@pytest.mark.parametrize("way", SAVES)
def test_the_mesh_does_not_depend_on_how_the_drawing_was_saved(way, clean, tmp_path):
    mesh = reconstruct(*(saved(SAVES[way], view, tmp_path) for view in ("front", "side")))
    assert score(mesh, plain(clean)).chamfer < 0.008


@pytest.mark.parametrize("way", MORE_SAVES)
def test_the_outline_does_not_depend_on_how_the_drawing_was_saved(way, tmp_path):
    ours, theirs = silhouette(saved(MORE_SAVES[way], "front", tmp_path)), silhouette(SKETCHES["front"])
    assert (ours & theirs).sum() / (ours | theirs).sum() > 0.975


@pytest.mark.parametrize(
    "convert", [lambda a: a / 255, lambda a: a > 128, lambda a: np.dstack([a] * 3), lambda a: a.astype(int)]
)
def test_arrays_read_like_files(convert):
    array = convert(np.asarray(Image.open(SKETCHES["front"])))
    assert (silhouette(array) ^ silhouette(SKETCHES["front"])).mean() < 0.003


def _huge_header():
    header = b"IHDR" + struct.pack(">IIBBBBB", 30000, 30000, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\0IDAT"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "does not exist"),
        (lambda path: path.mkdir(), r"cannot be read \(is a directory\)"),
        (lambda path: path.write_text("a shopping list"), "is not a PNG"),
        (lambda path: path.write_bytes(SKETCHES["front"].read_bytes()[:2000]), "is cut off or damaged"),
        (lambda path: path.write_bytes(_huge_header()), "has 900 megapixels, and the limit is 200"),
        (lambda path: drawn().save(path), "is blank"),
        (lambda path: _shaded(drawn()).save(path), "(is blank|holds no outline)"),
        (lambda path: Image.new("RGBA", (64, 64)).save(path), "is blank"),
        (lambda path: drawn(line((0, 0), (0.02, 0)), pen=5).save(path), "holds no outline"),
    ],
)
def test_a_bad_file_gets_one_sentence_with_its_name_and_the_cause(make, cause, tmp_path):
    make(tmp_path / "bad.png")
    with pytest.raises(OrthosketchError, match=rf"^The side sketch \S+bad\.png {cause}[^.]*\.$"):
        reconstruct(SKETCHES["front"], tmp_path / "bad.png")
