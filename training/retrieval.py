"""Find the meshes that look most like a drawing, by the bundled encoder: a baseline, and a check for duplicates."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
import trimesh
from scipy.spatial import KDTree
from torch.nn import functional

from ..engine.data import Mesh, unit
from ..engine.frame import CANVAS_PX, OUTLINE_REACH, VIEWS, Array
from ..engine.network.devices import network_for
from ..engine.network.features import SketchBatch
from ..engine.network.model import FieldNetwork
from ..engine.sketches.drawing import Drawing
from .drawings import CREASE_DEGREES
from .lines import Edges, draw_lines, silhouettes
from .processes import mapped
from .rays import Caster
from .records import sketch_camera
from .shapes import find_meshes, load_mesh, normalise

#: The nearest so many by descriptor are compared by Chamfer distance, on so many points.
CANDIDATES, SURFACE_POINTS = 3, 20_000
#: Two meshes are near duplicates below either distance. The Chamfer distance is a share of the radius.
SAME_DESCRIPTOR, SAME_SURFACE = 0.1, 0.01


@torch.inference_mode()
def _describe(ink: Array, outline: Array, drawn: Array) -> Array:
    """The encoder's volume, pooled to 4 cells a side, as a unit vector."""
    network = network_for(None, "cpu")
    assert isinstance(network, FieldNetwork)
    volume = network.field.encode(SketchBatch.of((ink, outline, drawn), torch.device("cpu"))).volume
    return unit(functional.adaptive_avg_pool3d(volume, 4).flatten().numpy())


def _describe_mesh(path: Path, views: tuple[str, ...]) -> Array:
    mesh = normalise(load_mesh(path))
    caster, edges = Caster(mesh), Edges.of(mesh)
    ink = np.zeros((3, CANVAS_PX, CANVAS_PX), np.float32)
    outline = np.full_like(ink, -OUTLINE_REACH)
    for view in views:
        camera, slot = sketch_camera(view, -1 if view == "front" else 1), VIEWS.index(view)
        ink[slot] = np.maximum(*draw_lines(caster, edges, camera, CREASE_DEGREES))
        outline[slot] = silhouettes(caster, camera, ink[slot])[1].clip(-OUTLINE_REACH, OUTLINE_REACH)
    return _describe(ink, outline, np.isin(VIEWS, views))


@dataclass(frozen=True)
class Library:
    """Mesh files, and the descriptors of their drawings."""

    paths: list[Path]
    descriptors: Array

    @classmethod
    def of(cls, folder: Path, views: tuple[str, ...], workers: int) -> "Library":
        paths = find_meshes(folder)
        return cls(paths, np.array(mapped(partial(_describe_mesh, views=views), paths, workers, "Describing")))

    def nearest(self, drawing: Drawing) -> Mesh:
        return normalise(load_mesh(self.paths[int(np.argmax(self.descriptors @ _describe(*drawing.canvas)))]))


def _chamfer(pair: tuple[Path, Path]) -> float:
    meshes = [normalise(load_mesh(path)) for path in pair]
    one, other = (
        trimesh.sample.sample_surface(trimesh.Trimesh(m.vertices, m.faces), SURFACE_POINTS, seed=0)[0] for m in meshes
    )
    gaps = [KDTree(b).query(a[::10])[0].mean() for a, b in ((one, other), (other, one))]
    return float(np.mean(gaps) / np.linalg.norm(meshes[0].vertices, axis=1).max())


def near_duplicates(meshes: Path, others: Path, workers: int) -> list[tuple[Path, Path, float, float]]:
    """Pairs from the two folders that are nearly the same, with their descriptor and Chamfer distances."""
    ours, theirs = (Library.of(folder, VIEWS, workers) for folder in (meshes, others))
    apart = np.sqrt((2 - 2 * ours.descriptors @ theirs.descriptors.T).clip(0))
    pairs = [(row, column) for row, nearest in enumerate(apart.argsort(axis=1)[:, :CANDIDATES]) for column in nearest]
    files = [(ours.paths[row], theirs.paths[column]) for row, column in pairs]
    found = zip(files, pairs, mapped(_chamfer, files, workers, "Comparing"), strict=True)
    return [
        (*both, float(apart[pair]), chamfer)
        for both, pair, chamfer in found
        if apart[pair] < SAME_DESCRIPTOR or chamfer < SAME_SURFACE
    ]
