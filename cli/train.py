"""`orthosketch train`, `train-holes` and `train-matcher`."""

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

from ..engine import OrthosketchError
from .arguments import MESHES, AddParser, add_workers, count

START = "the weights to start from (default: the bundled ones)"


def _run(options: Namespace, plan: type, run: Callable[[Any], None], fresh: bool = False) -> None:
    from ..engine.network.model import BUNDLED_WEIGHTS

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    options.work = options.work or options.output.with_suffix(".work")
    options.start = options.start or (None if fresh else BUNDLED_WEIGHTS)
    run(plan(**{field.name: getattr(options, field.name) for field in fields(plan)}))


def _train(options: Namespace) -> None:
    from ..training.train import Plan, train

    fresh = options.from_scratch or options.architecture == "paper"
    if fresh and options.decoder_only:
        raise OrthosketchError("--decoder-only needs a trained field: leave out --from-scratch and --architecture.")
    if options.lessons and (fresh or options.decoder_only or options.compile or options.shapes < 2):
        raise OrthosketchError(
            "--lessons needs a trained field and two shapes or more: leave out --from-scratch, --architecture, "
            "--decoder-only and --compile."
        )
    _run(options, Plan, train, fresh)


def _train_holes(options: Namespace) -> None:
    from ..training.part_run import PartPlan
    from ..training.train_holes import train_holes

    _run(options, PartPlan, train_holes)


def _train_matcher(options: Namespace) -> None:
    from ..training.part_run import PartPlan
    from ..training.train_matcher import train_matcher

    _run(options, PartPlan, train_matcher)


def _add_run(command: ArgumentParser, rate: float, *sizes: tuple[str, int, str]) -> None:
    command.add_argument("meshes", type=Path, help=MESHES)
    command.add_argument("-o", "--output", type=Path, required=True, help="the .safetensors file to write")
    command.add_argument("--work", type=Path, help="where the run is kept for resuming (default: beside the output)")
    for name, default, meaning in sizes:
        command.add_argument(f"--{name}", type=count, default=default, help=f"{meaning} (default: {default})")
    command.add_argument("--rate", type=float, default=rate, help=f"the peak learning rate (default: {rate})")
    command.add_argument("--seed", type=int, default=0, help="seeds shapes, weights and batches (default: 0)")


def add_to(add_parser: AddParser) -> None:
    command = add_parser("train", help="train or fine-tune a model on a folder of meshes")
    command.set_defaults(run=_train)
    _add_run(
        command,
        0.0025,
        ("shapes", 9000, "shapes to draw, at 0.8 MB of disk each"),
        ("field-steps", 11500, "steps of the field"),
        ("traced-shapes", 400, "shapes that each process traces for the view decoder"),
        ("decoder-steps", 2000, "steps of the view decoder, or of the paper's network"),
        ("batch", 8, "samples per process and step"),
        ("width", 32, "channels of the finest layers, from scratch only; a multiple of 4"),
    )
    start = command.add_mutually_exclusive_group()
    start.add_argument("--from-scratch", action="store_true", help="start from random weights")
    start.add_argument("--start", type=Path, help=START)
    command.add_argument(
        "--architecture", choices=("field", "paper"), default="field", help="paper is ShapeMVD's network, from scratch"
    )
    command.add_argument(
        "--field-minutes",
        type=count,
        help="train the field for so long instead, while the shapes are still being drawn",
    )
    command.add_argument("--decoder-only", action="store_true", help="leave the field as it is")
    command.add_argument(
        "--lessons",
        nargs="+",
        default=[],
        metavar="KIND",
        help="learn these subfolders or procedural kinds, and keep the answers for all others",
    )
    command.add_argument("--compile", action="store_true", help="use torch.compile, for long runs on a GPU")
    command.add_argument("--adversarial", type=float, default=0, help="the adversarial term's weight (default: 0)")

    holes = add_parser("train-holes", help="train a model's judge of holes on a folder of meshes")
    _add_run(
        holes,
        0.003,
        ("shapes", 30000, "shapes to draw, at 45 kB of disk and memory each"),
        ("steps", 6000, "steps"),
        ("batch", 24, "shapes per step"),
    )
    matcher = add_parser("train-matcher", help="train the part of a model that lines up views, on a folder of meshes")
    _add_run(
        matcher,
        0.004,
        ("shapes", 12000, "shapes to draw, at 0.3 MB of disk each"),
        ("steps", 12000, "steps"),
        ("batch", 48, "pairs of views per step"),
    )
    for command, run in ((holes, _train_holes), (matcher, _train_matcher)):
        command.set_defaults(run=run)
        add_workers(command)
        command.add_argument("--start", type=Path, help=START)
