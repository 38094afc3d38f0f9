"""Laplacian deformation: move the handles, and change the surface's Laplacian as little as possible."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.spatial import KDTree

from ..data import Mesh
from ..frame import Array
from ..topology import components, face_areas, half_edges, to_vertices
from .handles import Handles

#: How firmly a handle holds, against the surface's bending at the level's own scale.
GRIP = 12.0
#: A pull fades out over about this many cells.
FADE_CELLS = 2.5


def _touching(pairs: Array, centres: Array, cell: float) -> Array:
    """Pairs of close nodes on different loose parts, so that an eye travels with its head."""
    part = components(pairs, len(centres))
    close = KDTree(centres).query_pairs(cell, output_type="ndarray")
    return close[part[close[:, 0]] != part[close[:, 1]]]


class Deformer:
    """Smooth displacements of one mesh, at the scale of `cell`.

    The unknowns are the moves of nodes, one for each connected patch of surface in a grid cell, blended
    smoothly. So a solve costs the same for any number of vertices, and finer detail is carried along.
    """

    def __init__(self, mesh: Mesh, cell: float, freedom: Array | None = None) -> None:
        count, edges = len(mesh.vertices), half_edges(mesh.faces)
        grid = np.floor(mesh.vertices / cell).astype(np.int64)
        key = np.ravel_multi_index(tuple((grid - grid.min(axis=0)).T), np.ptp(grid, axis=0) + 1)
        node = components(edges[key[edges[:, 0]] == key[edges[:, 1]]], count)
        nodes = node.max() + 1
        centres = np.column_stack([np.bincount(node, axis) for axis in mesh.vertices.T]) / np.bincount(node)[:, None]
        pairs = node[edges[node[edges[:, 0]] != node[edges[:, 1]]]]
        pairs = np.vstack([pairs, _touching(pairs, centres, cell)])
        links = sparse.csr_array((np.ones(2 * len(pairs)), (pairs.ravel(), pairs[:, ::-1].ravel())), (nodes, nodes))
        links.data[:] = 1

        ring = links + sparse.eye_array(nodes, format="csr")
        near = (ring @ ring).tocoo()
        close = np.linalg.norm(centres[near.row] - centres[near.col], axis=1) < 2.1 * cell
        near = sparse.csr_array((near.data[close], (near.row[close], near.col[close])), (nodes, nodes))[node]
        vertex = np.repeat(np.arange(count), np.diff(near.indptr))
        offset = mesh.vertices.take(vertex, axis=0) - centres.take(near.indices, axis=0)
        near.data = (1 - np.einsum("ni,ni->n", offset, offset) / (1.8 * cell) ** 2).clip(1e-3) ** 4
        self.blend = sparse.diags_array((1 if freedom is None else freedom) / near.sum(axis=1)) @ near

        area = np.bincount(node, to_vertices(mesh, np.linalg.norm(face_areas(mesh), axis=1)[:, None])[:, 0] / 3)
        mass = sparse.diags_array((area / cell**2).clip(0.2))
        links = links.tocoo()
        length = np.linalg.norm(centres[links.row] - centres[links.col], axis=1)
        links.data = (
            0.5 * np.sqrt(mass.diagonal()[links.row] * mass.diagonal()[links.col]) / np.maximum(length / cell, 0.7) ** 2
        )
        laplacian = sparse.diags_array(links.sum(axis=1)) - links.tocsr()
        bending = laplacian @ sparse.diags_array(1 / mass.diagonal()) @ laplacian
        self.energy = 0.3 * bending + laplacian / FADE_CELLS**2 + mass / FADE_CELLS**4
        self.cell = cell

    def displacement(self, handles: list[Handles]) -> Array:
        """(n, 3) moves that satisfy `handles` best."""
        vertices, directions, offsets, weights = (
            np.concatenate([getattr(part, name) for part in handles])
            for name in ("vertices", "directions", "offsets", "weights")
        )
        at, moves = self.blend[vertices], np.zeros((self.blend.shape[1], 3))
        # Each axis is solved alone. A handle grips an axis as far as it points along it.
        for axis, share in enumerate(directions.T):
            grip = GRIP / self.cell * weights * np.abs(share)
            system = self.energy + at.T @ sparse.diags_array(grip) @ at
            solver = splu(system.tocsc(), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
            moves[:, axis] = solver.solve(at.T @ (grip * offsets * share))
        return self.blend @ moves
