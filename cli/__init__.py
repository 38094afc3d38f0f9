"""The `orthosketch` command. Each subcommand loads its libraries only when it runs."""

import argparse
import sys

from ..engine import OrthosketchError
from . import benchmark, evaluate, reconstruct, train


def main() -> None:
    parser = argparse.ArgumentParser("orthosketch", description="Turn front, side and top sketches into a mesh.")
    commands = parser.add_subparsers(required=True, metavar="command")
    for module in (reconstruct, train, evaluate, benchmark):
        module.add_to(commands.add_parser)
    options = parser.parse_args()
    try:
        options.run(options)
    except OrthosketchError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename2 or error.filename}: {error.strerror}.")
