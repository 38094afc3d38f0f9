"""Find the sketch sets in a folder."""

import re
from collections import defaultdict
from pathlib import Path

from ..engine.data import OrthosketchError
from ..engine.frame import VIEWS

IMAGE_SUFFIXES = {".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp", ".gif"}
_NAME = re.compile(rf"(?:(?P<set>.*?)[-_. ]+)?(?P<view>{'|'.join(VIEWS)})", re.IGNORECASE)


def find_sets(folder: Path) -> dict[Path, dict[str, list[Path]]]:
    """Each set's name, relative to `folder`, and the files of each of its views.

    A set is the files NAME-front, NAME-side and NAME-top, or a folder NAME that holds front, side and top.
    """
    if not folder.is_dir():
        raise OrthosketchError(f"The folder {folder} does not exist.")
    sets: dict[Path, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path in sorted(folder.rglob("*")):
        inner, named = path.relative_to(folder), _NAME.fullmatch(path.stem)
        if named and path.suffix.lower() in IMAGE_SUFFIXES and not any(part.startswith(".") for part in inner.parts):
            name = inner.parent / (named["set"] or "")
            sets[name if name.name else Path(folder.resolve().name)][named["view"].lower()].append(path)
    if not sets:
        raise OrthosketchError(f"{folder} holds no images called NAME-front, NAME/front or the like for side and top.")
    return sets


def one_of_each(views: dict[str, list[Path]]) -> dict[str, Path]:
    """A set's files, unless it is unclear which one is meant."""
    for view, paths in views.items():
        if len(paths) > 1:
            raise OrthosketchError(f"Both {paths[0]} and {paths[1]} are the {view} view; keep one.")
    return {view: paths[0] for view, paths in views.items()}
