"""`orthosketch reconstruct`."""

import sys
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path

from ..engine import OrthosketchError, Source, reconstruct, split_sheet
from ..engine.frame import VIEWS
from .arguments import AddParser, add_pipeline, count
from .sets import find_sets, one_of_each

FORMATS = ("ply", "obj", "stl", "glb")
SYMMETRY = {"auto": None, "on": True, "off": False}


def _make(sketches: Mapping[str, Source], output: Path, options: Namespace) -> tuple[str, ...]:
    views = (sketches.get(view) for view in VIEWS)
    passed_on = {name: getattr(options, name) for name in ("snap", "faces", "line_up", "model")}
    mesh = reconstruct(*views, symmetry=SYMMETRY[options.symmetry], **passed_on)
    from .output import write_maps, write_mesh, write_preview

    output.parent.mkdir(parents=True, exist_ok=True)
    write_mesh(mesh, output)
    if options.maps and mesh.maps:
        write_maps(mesh.maps, output)
    if options.preview:
        write_preview(mesh, output)
    return mesh.notes


def _one(options: Namespace) -> None:
    output: Path = options.output
    if output.suffix.lower()[1:] not in FORMATS:
        raise OrthosketchError(f"The output {output} must end in .ply, .obj, .stl or .glb.")
    if not output.parent.is_dir():
        raise OrthosketchError(f"The output's folder {output.parent} does not exist.")
    sketches = {view.role: view.image for view in split_sheet(options.sheet) if view.role} if options.sheet else {}
    sketches |= {view: getattr(options, view) for view in VIEWS if getattr(options, view)}
    sys.stderr.writelines(f"{note}\n" for note in _make(sketches, output, options))


def _many(options: Namespace) -> None:
    from tqdm import tqdm

    if options.sheet or any(getattr(options, view) for view in VIEWS):
        raise OrthosketchError("Give either a folder of sketch sets or single sketches, not both.")
    if options.output.suffix.lower()[1:] in FORMATS:
        raise OrthosketchError(f"With a folder of sketch sets, the output {options.output} must be a folder too.")
    sets, failures = find_sets(options.folder), 0
    for name, views in tqdm(sets.items(), "Reconstructing", unit="set"):
        try:
            notes = _make(one_of_each(views), options.output / f"{name}.{options.format}", options)
        except OrthosketchError as error:
            notes, failures = (str(error),), failures + 1
        for note in notes:
            tqdm.write(f"{name}: {note}", sys.stderr)
    if failures:
        raise OrthosketchError(f"{failures} of {len(sets)} sets failed.")


def add_to(add_parser: AddParser) -> None:
    command = add_parser("reconstruct", help="make a mesh from one to three sketches, or many from a folder")
    command.set_defaults(run=lambda options: (_many if options.folder else _one)(options))
    command.add_argument("folder", nargs="?", type=Path, help="sketch sets, as NAME/front.png or NAME-front.png")
    for view in VIEWS:
        command.add_argument(f"--{view}", type=Path, metavar="IMAGE", help=f"the {view} view")
    command.add_argument("--sheet", type=Path, metavar="IMAGE", help="a turnaround or blueprint with several views")
    command.add_argument(
        "-o", "--output", type=Path, required=True, help="a .ply, .obj, .stl or .glb file; or a folder"
    )
    command.add_argument("--format", choices=FORMATS, default="ply", help="for a folder's meshes (default: ply)")
    command.add_argument("--symmetry", choices=SYMMETRY, default="auto", help="mirror left and right (default: auto)")
    command.add_argument("--faces", type=count, help="the most triangles")
    command.add_argument("--maps", action="store_true", help="also save the 12 views' maps, as .maps.npz and .maps.png")
    command.add_argument("--preview", action="store_true", help="also save a shaded picture, as .preview.png")
    add_pipeline(command)
