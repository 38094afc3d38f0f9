"""`orthosketch train`."""

import logging
from argparse import Namespace
from dataclasses import fields
from pathlib import Path

from .arguments import MESHES, AddParser, count


def _train(options: Namespace) -> None:
    from ..engine.network.model import BUNDLED_WEIGHTS
    from ..training.train import Plan, train

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    options.work = options.work or options.output.with_suffix(".work")
    fresh = options.from_scratch or options.architecture == "paper"
    options.start = options.start or (None if fresh else BUNDLED_WEIGHTS)
    train(Plan(**{field.name: getattr(options, field.name) for field in fields(Plan)}))


def add_to(add_parser: AddParser) -> None:
    command = add_parser("train", help="train or fine-tune a model on a folder of meshes")
    command.set_defaults(run=_train)
    command.add_argument("meshes", type=Path, help=MESHES)
    command.add_argument("-o", "--output", type=Path, required=True, help="the .safetensors file to write")
    command.add_argument("--work", type=Path, help="where the run is kept for resuming (default: beside the output)")
    start = command.add_mutually_exclusive_group()
    start.add_argument("--start", type=Path, help="the weights to start from (default: the bundled ones)")
    start.add_argument("--from-scratch", action="store_true", help="start from random weights")
    command.add_argument(
        "--architecture", choices=("field", "paper"), default="field", help="paper is ShapeMVD's network, from scratch"
    )
    for name, default, meaning in (
        ("shapes", 9000, "shapes to draw, at 0.8 MB of disk each"),
        ("field-steps", 11500, "steps of the field"),
        ("traced-shapes", 400, "shapes that each process traces for the view decoder"),
        ("decoder-steps", 2000, "steps of the view decoder, or of the paper's network"),
        ("batch", 8, "samples per process and step"),
        ("width", 32, "channels of the finest layers, from scratch only; a multiple of 4"),
    ):
        command.add_argument(f"--{name}", type=count, default=default, help=f"{meaning} (default: {default})")
    command.add_argument(
        "--field-minutes",
        type=count,
        help="train the field for so long instead, while the shapes are still being drawn",
    )
    command.add_argument("--compile", action="store_true", help="use torch.compile, for long runs on a GPU")
    command.add_argument("--rate", type=float, default=2.5e-3, help="the peak learning rate (default: 0.0025)")
    command.add_argument("--adversarial", type=float, default=0, help="the adversarial term's weight (default: 0)")
    command.add_argument("--seed", type=int, default=0, help="seeds shapes, weights and batches (default: 0)")
