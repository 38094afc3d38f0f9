"""Lay a remesher's quads back on the surface that they were made from, with a row of vertices on each hard edge.

QuadriFlow cuts across hard edges, and fails more often if it is told to keep them. Lengths are in mean quad edges.
"""

import numpy as np
from scipy.spatial import KDTree

from ..data import Mesh, dot, unit
from ..frame import Array
from ..solid import twins_of
from ..topology import Wiring, components, face_areas, half_edges, triangles, vertex_normals

#: Faces make a hard edge if the cosine between their normals is below this, along at least this length.
HARD_COSINE, SHORTEST_CREASE = 0.72, 3.0
#: A hard edge is sampled at steps of this length.
STEP = 0.125
#: In each round, a vertex goes onto a hard edge if it is the nearest to this length of it. The surest go first and take
#: their neighbours along, so that an edge between two rows settles on one of them.
CLAIMS = (0.9, 0.8, 0.6, 0.5, 0.5)
#: It must be this near to that.
REACH = 1.0
#: A difference in normals counts as this length, which keeps a vertex on its own side of a thin part.
FACING = 0.5
#: The share of the way to the middle of its neighbours that any other vertex goes in each round.
RELAXING = 0.4
#: That would wear down a tip: a vertex that so many sweeps of blur move by this length, and no neighbour further.
TIP_SWEEPS, TIP = 4, 0.3


def _creases(mesh: Mesh, normals: Array, length: float) -> tuple[Array, Array]:
    """Points along the hard edges of a closed `mesh` whose faces have these `normals`, and the corners among them."""
    twins = twins_of(mesh)
    cosines = dot(normals.repeat(3, axis=0), normals[twins // 3])
    edges = half_edges(mesh.faces)[(cosines < HARD_COSINE) & (twins > np.arange(len(twins)))]
    start, end = mesh.vertices[edges.T]
    spans, run = np.linalg.norm(end - start, axis=1) / length, components(edges, len(mesh.vertices))[edges[:, 0]]
    spans *= np.bincount(run, spans)[run] > SHORTEST_CREASE
    total = np.append(0, spans.cumsum())
    edge, share = np.divmod(np.interp(np.arange(STEP / 2, total[-1], STEP), total, np.arange(len(total))), 1)
    points = start[edge.astype(int)] + share[:, None] * (end - start)[edge.astype(int)]
    long = spans > 0
    ways = np.zeros_like(mesh.vertices)
    np.add.at(ways, edges[long].T, np.array([1, -1])[:, None, None] * unit(end - start)[long])
    count = np.bincount(edges[long].ravel(), minlength=len(ways))
    return points, mesh.vertices[(count > 1) & (np.linalg.norm(ways, axis=1) > 1)]


def _tips(mesh: Mesh, length: float) -> Array:
    wiring, blurred = Wiring(mesh), mesh.vertices
    for _ in range(TIP_SWEEPS):
        blurred = wiring.mean(blurred)
    heights = dot(mesh.vertices - blurred, vertex_normals(mesh))
    heights[np.where(np.less(*heights[wiring.edges.T]), *wiring.edges.T)] = 0
    return mesh.vertices[heights > TIP * length]


def _taken_diagonals(faces: Array, wiring: Wiring) -> Array:
    """(2, m) which diagonals are also an edge or another face's diagonal. Split there, a mesh would not be manifold."""
    keys = np.sort(np.vstack([faces[:, ::2], faces[:, 1::2], wiring.edges])) @ (wiring.count, 1)
    _, same, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return (counts[same[: 2 * len(faces)]] > 1).reshape(2, -1)


def drape(quads: Mesh, original: Mesh) -> Mesh:
    """Closed `quads` on a closed `original`. Each starts at the diagonal along which it should be split."""
    wiring, vertices = Wiring(quads), quads.vertices.copy()
    length = float(np.linalg.norm(np.subtract(*vertices[wiring.edges.T]), axis=1).mean())
    normals = unit(face_areas(original))
    creases, corners = _creases(original, normals, length)
    along_creases, corners = KDTree(creases), np.vstack([_tips(original, length), corners])
    samples = (np.full((3, 3), 1 / 6) + np.eye(3) / 2) @ original.vertices[original.faces]
    samples, normals = samples.reshape(-1, 3), normals.repeat(3, axis=0)
    surface = KDTree(np.hstack([samples / length, FACING * normals]), balanced_tree=False)

    def to_surface(points: Array, facing: Array) -> Array:
        nearest = surface.query(np.hstack([points / length, FACING * facing]))[1]
        return normals[nearest] * dot(samples[nearest] - points, normals[nearest])[:, None]

    for claim in CLAIMS:
        tree, moves = KDTree(vertices), np.zeros_like(vertices)
        gaps, owners = tree.query(creases)
        held = np.bincount(owners, gaps < REACH * length, len(vertices)) * STEP >= claim
        moves[held] = creases[along_creases.query(vertices[held])[1]] - vertices[held]
        gaps, owners = tree.query(corners)
        owners, near = owners[gaps < REACH * length], corners[gaps < REACH * length]
        held[owners], moves[owners] = True, near - vertices[owners]
        for _ in range(2):
            moves[~held] = 0.9 * wiring.mean(moves)[~held]
        vertices += moves
        vertices[~held] += RELAXING * (wiring.mean(vertices) - vertices)[~held]
        facing = vertex_normals(triangles(Mesh(vertices, quads.faces)))
        vertices[~held] += to_surface(vertices[~held], facing[~held])
    a, b, c, d = vertices[quads.faces.T]
    facing = unit(np.cross(c - a, d - b))
    heights = [np.linalg.norm(to_surface(ends / 2, facing), axis=1) for ends in (a + c, b + d)]
    first, second = np.where(_taken_diagonals(quads.faces, wiring), np.inf, heights)[..., None]
    return Mesh(vertices, np.where(second < first, np.roll(quads.faces, 1, axis=1), quads.faces))
