"""The add-on's source as a zip with no wheels, like the one that a code host offers."""

import zipfile
from pathlib import Path

REPOSITORY = Path(__file__).parents[1]
PATTERNS = ("*.py", "*.toml", "examples/*/*.png", "engine/**/*.*", "operators/*.py", "panels/*.py", "scene/*.py")


def write_source_zip(path):
    with zipfile.ZipFile(path, "w") as archive:
        for file in (file for pattern in PATTERNS for file in REPOSITORY.glob(pattern) if file.suffix != ".pyc"):
            archive.write(file, file.relative_to(REPOSITORY))
    return path
