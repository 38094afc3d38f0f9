"""`orthosketch benchmark`."""

import sys
from argparse import Namespace

from .arguments import AddParser, count


def _benchmark(options: Namespace) -> None:
    from ..benchmark.report import report

    for line in report(options.repeats, options.endurance):
        sys.stdout.write(f"{line}\n")
        sys.stdout.flush()


def add_to(add_parser: AddParser) -> None:
    command = add_parser("benchmark", help="time each stage and interface, beside the published pipeline")
    command.set_defaults(run=_benchmark)
    command.add_argument("--repeats", type=count, default=3, help="runs of each case, for a median (default: 3)")
    command.add_argument("--endurance", type=count, default=20, help="clicks to watch the memory over (default: 20)")
