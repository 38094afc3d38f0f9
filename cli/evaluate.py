"""`orthosketch evaluate` and `orthosketch duplicates`."""

import sys
from argparse import Namespace
from itertools import combinations
from pathlib import Path

from ..engine.frame import VIEWS
from .arguments import MESHES, AddParser, add_pipeline, add_workers


def _evaluate(options: Namespace) -> None:
    from ..training.evaluate import Trial, evaluate, table
    from ..training.pictures import contact_sheet

    every = [views for size in (1, 2, 3) for views in combinations(VIEWS, size)]
    subsets = tuple(every) if options.all_subsets else (tuple(options.views),)
    trial = Trial(
        subsets,
        options.sketches,
        options.shaky,
        options.method,
        options.snap,
        options.model,
        options.by_eye,
        options.line_up,
    )
    outcomes = evaluate(options.meshes, trial, options.workers, options.library)
    sys.stdout.write(f"{table(outcomes)}\n")
    if options.contact_sheet:
        contact_sheet([tile for outcome in outcomes for tile in outcome.pictures], 12).save(options.contact_sheet)


def _duplicates(options: Namespace) -> None:
    from ..training.retrieval import near_duplicates

    lines = ["| mesh | nearest | descriptor distance | Chamfer |", "|---|---|---|---|"]
    for one, other, apart, chamfer in near_duplicates(options.meshes, options.others, options.workers):
        lines.append(f"| {one.stem} | {other.stem} | {apart:.3f} | {chamfer:.4f} |")
    sys.stdout.write("\n".join([*lines, ""]))


def add_to(add_parser: AddParser) -> None:
    command = add_parser("evaluate", help="score reconstructions of known meshes")
    command.set_defaults(run=_evaluate)
    command.add_argument("meshes", type=Path, help=MESHES)
    command.add_argument("--sketches", type=Path, help="a folder of <mesh>-<view>.png (default: draw the meshes)")
    command.add_argument("--views", nargs="+", choices=VIEWS, default=["front", "side"], help="(default: front side)")
    command.add_argument("--all-subsets", action="store_true", help="score each of the seven subsets of views")
    command.add_argument("--shaky", action="store_true", help="redraw the sketches with an unsteady hand")
    command.add_argument("--by-eye", action="store_true", help="misjudge the proportions of each sketch by about 2 %%")
    methods = ("pipeline", "preview", "hull", "retrieval")
    command.add_argument("--method", choices=methods, default="pipeline", help="(default: pipeline)")
    command.add_argument("--library", type=Path, help="the meshes that retrieval chooses from")
    command.add_argument("--contact-sheet", type=Path, metavar="IMAGE", help="save results beside their references")
    add_pipeline(command)

    check = add_parser("duplicates", help="list the meshes of one folder that nearly repeat those of another")
    check.set_defaults(run=_duplicates)
    check.add_argument("meshes", type=Path, help="such as the validation meshes")
    check.add_argument("others", type=Path, help="such as the training meshes")
    add_workers(command)
    add_workers(check)
