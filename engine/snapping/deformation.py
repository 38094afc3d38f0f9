"""Laplacian deformation: move the handles, and change the surface's Laplacian as little as possible."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg
from scipy.spatial import KDTree

from ..data import Mesh, dot
from ..frame import Array
from ..topology import Wiring, components, face_areas
from .handles import Handles, joined

#: How firmly a handle holds, against the surface's bending at the level's own scale.
GRIP = 12.0
#: A pull fades out over about this many cells.
FADE_CELLS = 2.5
TOLERANCE, MOST_ITERATIONS = 0.003, 80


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

    def __init__(self, mesh: Mesh, wiring: Wiring, cell: float, freedom: Array | None = None) -> None:
        count, edges = len(mesh.vertices), wiring.edges
        key = np.floor(mesh.vertices / cell).astype(float) @ (1, 2**16, 2**32)
        within = np.equal(*key.take(edges.T))
        node = components(edges.compress(within, axis=0), count)
        nodes = node.max() + 1
        centres = np.column_stack([np.bincount(node, axis) for axis in mesh.vertices.T]) / np.bincount(node)[:, None]
        pairs = node.take(edges.compress(~within, axis=0))
        pairs = np.vstack([pairs, _touching(pairs, centres, cell)])
        links = sparse.csr_array((np.ones(2 * len(pairs)), (pairs.ravel(), pairs[:, ::-1].ravel())), (nodes, nodes))
        links.data[:] = 1

        ring = links + sparse.eye_array(nodes, format="csr")
        near = (ring @ ring).tocoo()
        close = np.linalg.norm(centres[near.row] - centres[near.col], axis=1) < 1.9 * cell
        near = sparse.csr_array((near.data[close], (near.row[close], near.col[close])), (nodes, nodes))[node]
        counts, falloff = np.diff(near.indptr), np.ones(near.nnz, np.float32)
        for ours, theirs in zip(mesh.vertices.T.astype(np.float32), centres.T.astype(np.float32), strict=True):
            falloff -= np.square((ours.repeat(counts) - theirs.take(near.indices)) / np.float32(1.7 * cell))
        near.data = np.square(np.square(falloff.clip(1e-3)))
        near.data *= ((1 if freedom is None else freedom) / near.sum(axis=1)).astype(np.float32).repeat(counts)
        self.blend = near

        areas = face_areas(mesh)
        area = np.bincount(node.take(mesh.faces[:, 0]), np.sqrt(dot(areas, areas)), nodes)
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
        whole = joined(handles)
        held, handle = np.unique(whole.vertices, return_inverse=True)
        at, moves = self.blend[held], np.zeros((self.blend.shape[1], 3), np.float32)
        # Each axis is solved alone. A handle grips an axis as far as it points along it.
        for axis, share in enumerate(whole.directions.T):
            grip = GRIP / self.cell * whole.weights * np.abs(share)
            system = (
                self.energy + at.T.tocsr() @ (sparse.diags_array(np.bincount(handle, grip, len(held))) @ at)
            ).tocsr()
            pull, jacobi = (
                at.T @ np.bincount(handle, grip * whole.offsets * share, len(held)),
                sparse.diags_array(1 / system.diagonal()),
            )
            moves[:, axis] = cg(system, pull, rtol=TOLERANCE, maxiter=MOST_ITERATIONS, M=jacobi)[0]
        return self.blend @ moves
