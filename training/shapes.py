"""The shapes to train on: a folder's meshes, varied copies of them and procedural ones, balanced."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh

from ..engine.data import Mesh, OrthosketchError
from .openwork import fit_out
from .procedural import GENERATORS
from .variation import annex, caricature, lean, lower_arms, mix, resize_parts, strip, subdivide, tip, warp

MESH_SUFFIXES = {".obj", ".ply", ".stl", ".glb", ".gltf"}
#: Meshes in folders of these names are known to face -Y; all others are shown from every side.
FACING_CATEGORIES = {"character", "creature", "aircraft", "chair", "vehicle"}
PROCEDURAL_SHARE = 0.4
#: Even on its first use, a mesh is varied this often.
VARIED_SHARE = 0.5
#: Of the varied meshes, these shares get parts of another, lose parts and are subdivided.
MIXED_SHARE, STRIPPED_SHARE, SUBDIVIDED_SHARE = 0.3, 0.25, 0.3
#: These shares have their parts resized, and taper or lean.
RESIZED_SHARE, LEANING_SHARE = 0.4, 0.15
#: Of the mixed meshes that have no front, this share gets the other mesh whole, as an annex.
ANNEX_SHARE = 0.4
#: How often a varied mesh of each category is made a caricature. Straight edges would bend.
CARICATURE_SHARES = {"character": 0.8, "creature": 0.8, "aircraft": 0.25, "prop": 0.1}
#: How often a varied mesh of each category is laid on another side. Others have a way up that is worth learning.
TIPPED_SHARES = {"prop": 0.3}

#: This share of the varied objects gets handles or a rack, and this of the characters lowers outstretched arms.
FITTED_SHARE, LOWERED_SHARE = 0.15, 0.5


@dataclass(frozen=True)
class Recipe:
    """How to make one shape. The same recipe always gives the same mesh."""

    source: str  #: a mesh file, or the name of a procedural generator
    seed: int
    warped: bool
    has_front: bool
    donor: str = ""  #: a mesh file that gives some of the parts

    def build(self) -> Mesh:
        rng = np.random.default_rng(self.seed)
        if self.source in GENERATORS:
            return normalise(GENERATORS[self.source].build(rng))
        mesh = normalise(load_mesh(Path(self.source)))
        if self.donor:
            combine = annex if not self.has_front and rng.random() < ANNEX_SHARE else mix
            mesh = normalise(combine(mesh, normalise(load_mesh(Path(self.donor))), rng))
        if self.warped:
            category = Path(self.source).parent.name
            if category == "character" and rng.random() < LOWERED_SHARE:
                mesh = normalise(lower_arms(mesh, rng))
            if rng.random() < STRIPPED_SHARE:
                mesh = normalise(strip(mesh, rng))
            if rng.random() < RESIZED_SHARE:
                mesh = normalise(resize_parts(mesh, rng))
            if rng.random() < LEANING_SHARE:
                mesh = normalise(lean(mesh, rng))
            if rng.random() < CARICATURE_SHARES.get(category, 0):
                mesh = normalise(caricature(mesh, rng))
            if rng.random() < TIPPED_SHARES.get(category, 0):
                mesh = normalise(tip(mesh, rng))
            if rng.random() < SUBDIVIDED_SHARE:
                mesh = subdivide(mesh)
            if category not in ("character", "creature", "aircraft") and rng.random() < FITTED_SHARE:
                mesh = normalise(fit_out(normalise(mesh), rng))
            mesh = normalise(warp(mesh, rng))
        return mesh


def load_mesh(path: Path) -> Mesh:
    """The triangles of a mesh file, welded. glTF is turned from +Y up; other formats must have +Z up."""
    try:
        loaded = trimesh.load_mesh(path)
    except (ValueError, IndexError, KeyError) as error:
        raise OrthosketchError(f"The mesh {path} cannot be read ({error}).") from None
    loaded.merge_vertices(merge_tex=True, merge_norm=True)
    if not len(loaded.faces) or not loaded.area > 0:
        raise OrthosketchError(f"The mesh {path} has no surface.")
    vertices = np.asarray(loaded.vertices)
    if path.suffix.lower() in (".glb", ".gltf"):
        vertices = vertices[:, [0, 2, 1]] * (1, -1, 1)
    return Mesh(vertices, np.asarray(loaded.faces))


def find_meshes(folder: Path) -> list[Path]:
    """The mesh files below `folder`, sorted."""
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in MESH_SUFFIXES)
    if not paths:
        raise OrthosketchError(f"{folder} holds no OBJ, PLY, STL or glTF meshes.")
    return paths


def normalise(mesh: Mesh) -> Mesh:
    """`mesh` in shape units."""
    low, high = mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
    return Mesh((mesh.vertices - (low + high) / 2) * 2 / (high - low).max(), mesh.faces)


def plan_shapes(
    folder: Path, count: int, seed: int, procedural_share: float = PROCEDURAL_SHARE, kinds: set[str] | None = None
) -> list[Recipe]:
    """`count` recipes, of all `kinds` by default. A mesh's category is its folder; a large one counts little more."""
    rng = np.random.default_rng(seed)
    categories = defaultdict(list)
    for path in find_meshes(folder):
        if kinds is None or path.parent.name in kinds:
            categories[path.parent.name].append(path)
    names = [name for name in GENERATORS if kinds is None or name in kinds]
    weights = np.array([len(paths) for paths in categories.values()]) ** 0.3
    shares = np.ceil(weights / weights.sum() * count * (1 - procedural_share * bool(names))).astype(int)
    plans = []
    for (category, paths), share in zip(categories.items(), shares, strict=True):
        order = rng.permutation(len(paths))
        for k in range(share):
            copy = k >= len(paths) or rng.random() < VARIED_SHARE
            donor = str(paths[rng.integers(len(paths))]) if copy and rng.random() < MIXED_SHARE else ""
            plans.append((str(paths[order[k % len(paths)]]), copy, category in FACING_CATEGORIES, donor))
    if names:
        odds = np.array([GENERATORS[name].weight for name in names])
        for name in rng.choice(names, max(count - len(plans), 0), p=odds / odds.sum()):
            plans.append((str(name), False, GENERATORS[name].has_front, ""))
    chosen = (plans[k] for k in rng.permutation(len(plans))[:count])
    return [Recipe(plan[0], int(rng.integers(2**62)), *plan[1:]) for plan in chosen]
