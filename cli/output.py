"""Write a reconstruction's files. Each appears in one step, so that a failure leaves what was there."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image

from ..engine.data import Maps, Mesh
from ..engine.frame import CAMERAS
from ..training.pictures import contact_sheet, shaded


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        yield Path(folder, path.name)
        Path(folder, path.name).replace(path)


def write_mesh(mesh: Mesh, path: Path) -> None:
    kind = path.suffix.lower()[1:]
    # glTF fixes +Y as up. The other formats have no convention and keep Blender's frame.
    vertices = mesh.vertices[:, [0, 2, 1]] * (1, 1, -1) if kind == "glb" else mesh.vertices
    with _replacing(path) as partial:
        trimesh.Trimesh(vertices, mesh.faces, process=False).export(partial, kind)


def write_maps(maps: Maps, mesh_path: Path) -> None:
    """The numbers, and a picture with a row each for depth, normal and foreground."""
    with _replacing(mesh_path.with_suffix(".maps.npz")) as partial:
        np.savez_compressed(
            partial,
            depth=maps.depth,
            normals=maps.normals,
            foreground=maps.foreground,
            radius=maps.radius,
            cameras=CAMERAS,
        )
    seen = maps.foreground[..., None]
    rows = (maps.depth[..., None] / maps.radius + 1) / 2 * (seen > 0.5), (maps.normals + 1) / 2 * (seen > 0.5), seen
    tiles = [np.broadcast_to(tile[::-1], maps.normals.shape[1:]) for row in rows for tile in row]
    with _replacing(mesh_path.with_suffix(".maps.png")) as partial:
        contact_sheet([Image.fromarray((255 * t.clip(0, 1)).astype(np.uint8)) for t in tiles], len(CAMERAS)).save(
            partial
        )


def write_preview(mesh: Mesh, mesh_path: Path) -> None:
    with _replacing(mesh_path.with_suffix(".preview.png")) as partial:
        shaded(mesh, 1024).reduce(2).save(partial)
