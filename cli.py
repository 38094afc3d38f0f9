"""The `orthosketch` command."""

import argparse
import logging
import os
import sys
import tempfile
from dataclasses import fields
from pathlib import Path

from .engine import Mesh, OrthosketchError, reconstruct, split_sheet
from .engine.frame import VIEWS

MESH_SUFFIXES = (".ply", ".obj", ".stl", ".glb")


def _write(mesh: Mesh, path: Path) -> None:
    """Replace `path` in one step, so that a failure leaves what was there."""
    import trimesh

    kind = path.suffix.lower()[1:]
    # glTF fixes +Y as up. The other formats have no convention and keep Blender's frame.
    vertices = mesh.vertices[:, [0, 2, 1]] * (1, 1, -1) if kind == "glb" else mesh.vertices
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        partial = Path(folder, path.name)
        trimesh.Trimesh(vertices, mesh.faces, process=False).export(partial, kind)
        partial.replace(path)


def _reconstruct(options: argparse.Namespace) -> None:
    output: Path = options.output
    if output.suffix.lower() not in MESH_SUFFIXES:
        raise OrthosketchError(f"The output {output} must end in .ply, .obj, .stl or .glb.")
    if not output.parent.is_dir():
        raise OrthosketchError(f"The output's folder {output.parent} does not exist.")
    sketches = {view.role: view.image for view in split_sheet(options.sheet) if view.role} if options.sheet else {}
    sketches |= {view: getattr(options, view) for view in VIEWS if getattr(options, view)}
    mesh = reconstruct(**sketches, snap=options.snap, model=options.model)
    _write(mesh, output)
    sys.stderr.writelines(f"{note}\n" for note in mesh.notes)


def _train(options: argparse.Namespace) -> None:
    from .engine.network.model import BUNDLED_WEIGHTS
    from .training.train import Plan, train

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    options.work = options.work or options.output.with_suffix(".work")
    options.start = None if options.from_scratch else options.start or BUNDLED_WEIGHTS
    train(Plan(**{field.name: getattr(options, field.name) for field in fields(Plan)}))


def _evaluate(options: argparse.Namespace) -> None:
    from .training.evaluate import evaluate, table
    from .training.pictures import contact_sheet

    outcomes = evaluate(options.meshes, options.sketches, options.views, options.snap, options.model, options.workers)
    sys.stdout.write(f"{table(outcomes)}\n")
    if options.contact_sheet:
        contact_sheet([tile for outcome in outcomes for tile in outcome.pictures], 12).save(options.contact_sheet)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number above 0")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("orthosketch", description="Turn front, side and top sketches into a mesh.")
    commands = parser.add_subparsers(required=True, metavar="command")
    pipeline = argparse.ArgumentParser(add_help=False)
    pipeline.add_argument("--no-snap", dest="snap", action="store_false", help="skip contour snapping")
    pipeline.add_argument("--model", type=Path, help="a weights file to use instead of the bundled one")

    command = commands.add_parser("reconstruct", parents=[pipeline], help="make a mesh from one to three sketches")
    command.set_defaults(run=_reconstruct)
    for view in VIEWS:
        command.add_argument(f"--{view}", type=Path, metavar="IMAGE", help=f"the {view} view")
    command.add_argument("--sheet", type=Path, metavar="IMAGE", help="a turnaround or blueprint with several views")
    command.add_argument("-o", "--output", type=Path, required=True, help="a .ply, .obj, .stl or .glb file")

    command = commands.add_parser("train", help="train or fine-tune a model on a folder of meshes")
    command.set_defaults(run=_train)
    command.add_argument("meshes", type=Path, help="a folder of meshes, with a subfolder for each category")
    command.add_argument("-o", "--output", type=Path, required=True, help="the .safetensors file to write")
    command.add_argument("--work", type=Path, help="where the run is kept for resuming (default: beside the output)")
    start = command.add_mutually_exclusive_group()
    start.add_argument("--start", type=Path, help="the weights to start from (default: the bundled ones)")
    start.add_argument("--from-scratch", action="store_true", help="start from random weights")
    for name, default, meaning in (
        ("shapes", 9000, "shapes to draw, at 0.8 MB of disk each"),
        ("field-steps", 11500, "steps of the field"),
        ("traced-shapes", 400, "shapes that each process traces for the view decoder"),
        ("decoder-steps", 2000, "steps of the view decoder"),
        ("batch", 8, "samples per process and step"),
        ("width", 32, "channels of the finest layers, from scratch only; a multiple of 4"),
    ):
        command.add_argument(f"--{name}", type=_count, default=default, help=f"{meaning} (default: {default})")
    command.add_argument("--rate", type=float, default=2.5e-3, help="the peak learning rate (default: 0.0025)")
    command.add_argument("--seed", type=int, default=0, help="seeds shapes, weights and batches (default: 0)")

    command = commands.add_parser("evaluate", parents=[pipeline], help="score reconstructions of known meshes")
    command.set_defaults(run=_evaluate)
    command.add_argument("meshes", type=Path, help="a folder of meshes, with a subfolder for each category")
    command.add_argument("--sketches", type=Path, help="a folder of <mesh>-<view>.png (default: draw the meshes)")
    command.add_argument("--views", nargs="+", choices=VIEWS, default=["front", "side"], help="(default: front side)")
    command.add_argument("--contact-sheet", type=Path, metavar="IMAGE", help="save results beside their references")
    command.add_argument("--workers", type=_count, default=min(os.cpu_count() or 1, 8), help="processes to use")
    return parser


def main() -> None:
    options = _parser().parse_args()
    try:
        options.run(options)
    except OrthosketchError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename2 or error.filename}: {error.strerror}.")
