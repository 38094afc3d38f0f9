"""Sketches to meshes, without Blender.

Importing this package needs numpy only. The libraries that do the work load on the first call.
"""

from os import PathLike
from pathlib import Path

from .data import Mesh, Options, OrthosketchError, Reconstruction, SheetView, Sketch
from .frame import VIEWS, Array

__all__ = ["Mesh", "OrthosketchError", "Reconstruction", "SheetView", "Sketch", "Source", "reconstruct", "split_sheet"]

Source = str | PathLike[str] | Array | bytes


def _image(source: Source) -> Path | Array | bytes:
    if isinstance(source, str | PathLike):
        return Path(source)
    if not isinstance(source, Array | bytes):
        raise TypeError(f"A sketch is a path, an array or a file's bytes, not {type(source).__name__}.")
    return source


def reconstruct(
    front: Source | Sketch | None = None,
    side: Source | Sketch | None = None,
    top: Source | Sketch | None = None,
    *,
    snap: bool = True,
    symmetry: bool | None = None,
    faces: int | None = None,
    line_up: bool = True,
    model: str | PathLike[str] | None = None,
) -> Reconstruction:
    """A closed mesh of the object that one to three sketches show.

    From images, the drawn shape's box is centred and its longest side is 2. A `Sketch` with strokes or a
    placement keeps its own coordinates. `snap` pulls the silhouettes onto the outlines; `symmetry` forces or
    forbids mirror symmetry, which by default follows the drawing; `faces` is the most triangles; `line_up` moves
    together the parts that two views draw at different places; `model` is a weights file to use instead of the bundled
    one. Raises `OrthosketchError` for a sketch that cannot be used.
    """
    from .sketches.drawing import prepare

    options = Options(snap, symmetry, faces, line_up)
    given = {view: source for view, source in zip(VIEWS, (front, side, top), strict=True) if source is not None}
    drawing = prepare({view: s if isinstance(s, Sketch) else Sketch(_image(s)) for view, s in given.items()})
    # Only now, so that a bad sketch is refused before torch loads.
    from .pipeline import run

    return run(drawing, options, None if model is None else Path(model))


def split_sheet(sheet: Source) -> list[SheetView]:
    """Every view drawn on a turnaround or a blueprint, in reading order, each with a proposed role."""
    from .sketches.sheets import split

    return split(_image(sheet))
