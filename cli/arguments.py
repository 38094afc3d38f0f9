"""Arguments that several subcommands share."""

import os
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

AddParser = Callable[..., ArgumentParser]
MESHES = "a folder of meshes, with a subfolder for each category"


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("must be a whole number above 0")
    return int(text)


def add_workers(command: ArgumentParser) -> None:
    command.add_argument("--workers", type=count, default=min(os.cpu_count() or 1, 8), help="processes to use")


def add_pipeline(command: ArgumentParser) -> None:
    command.add_argument("--no-snap", dest="snap", action="store_false", help="skip contour snapping")
    command.add_argument("--no-line-up", dest="line_up", action="store_false", help="leave each part where it is drawn")
    command.add_argument("--model", type=Path, help="a weights file to use instead of the bundled one")
