"""Meet a face budget by collapsing edges, many at a time, in the order of their quadric error.

The mesh stays closed and manifold and keeps its parts and holes. A symmetric one stays exactly so.
"""

from functools import partial

import numpy as np

from .data import Mesh, dot, unit
from .frame import Array
from .symmetry import doubled, right_half
from .topology import Wiring, face_areas, half_edges, only_faces, to_vertices

#: Each round picks its collapses from this share of the edges, the cheapest.
CHEAP_SHARE = 0.3
#: What an edge's length costs, beside the distance from the surface. It keeps flat areas free of slivers.
EVENNESS = 1e-4
#: A collapse may turn a face to this cosine at most.
LEAST_COSINE = 0.3
#: Where the normals round an edge cancel to this share, as on a sheet's rim, half the lost volume is made up.
CANCELLED = 0.1


def _quadrics(mesh: Mesh) -> Array:
    """(n, 4, 4) forms that give a point's squared distance from the planes at each vertex, times their area."""
    areas = face_areas(mesh)
    planes = np.column_stack([unit(areas), -dot(unit(areas), mesh.vertices[mesh.faces[:, 0]])])
    forms = np.einsum("n,ni,nj->nij", np.linalg.norm(areas, axis=1), planes, planes)
    return to_vertices(mesh, forms.reshape(-1, 16)).reshape(-1, 4, 4)


def _merged(ends: Array, forms: Array, on_seam: Array) -> tuple[Array, Array]:
    """The best point on each edge with `ends` (k, 2, 3), and its cost. A vertex never leaves the seam."""
    start, along = np.pad(ends[:, 0], ((0, 0), (0, 1)), constant_values=1), ends[:, 1] - ends[:, 0]
    weighed = np.einsum("nij,nj->ni", forms[..., :3], along)
    evenness = EVENNESS * np.einsum("nii,nj,nj->n", forms[:, :3, :3], along, along) + 1e-30
    slope, bend = dot(weighed, start) - evenness / 2, dot(weighed[:, :3], along)
    share = np.where(on_seam[:, 0] == on_seam[:, 1], (-slope / (bend + evenness)).clip(0, 1), on_seam[:, 1])
    start[:, :3] += share[:, None] * along
    return start[:, :3], dot(np.einsum("nij,nj->ni", forms, start), start) + evenness


def _best_places(points: Array, forms: Array, on_seam: Array) -> Array:
    """`points` moved off their edges to where their error is least, which keeps corners."""
    free = np.where(on_seam[:, None], (0, 1, 1), 1)
    slope = np.einsum("nij,nj->ni", forms[:, :3, :3], points) + forms[:, :3, 3]
    ridge = (0.01 * np.einsum("nii->n", forms[:, :3, :3]) + 1e-30)[:, None, None] * np.eye(3)
    system = forms[:, :3, :3] * free[:, None] * free[..., None] + ridge
    return points - np.linalg.solve(system, (slope * free)[..., None])[..., 0] * free


def _keeping_volume(points: Array, around: Mesh, owner: Array, on_seam: Array) -> Array:
    """`points` raised to keep the volume under the faces `around`, each of which gives a vertex to its `owner`."""
    areas = face_areas(around)
    lost = dot(areas, around.vertices[around.faces[:, 0]] - points[owner])
    total = partial(np.bincount, owner, minlength=len(points))
    up = np.column_stack([total(column) for column in areas.T])
    up[on_seam, 0] = 0
    gain = dot(up, up) + (CANCELLED * total(np.linalg.norm(areas, axis=1))) ** 2 + 1e-30
    return points + up * (total(lost) / gain)[:, None]


def _apart(edges: Array, faces: Array, count: int) -> Array:
    """Indices of `edges`, which are sorted by preference, no two of which touch one face."""
    chosen, waiting = [], np.arange(len(edges))
    for _ in range(4):
        best = np.full(count, len(edges))
        np.minimum.at(best, edges[waiting].ravel(), waiting.repeat(2))
        np.minimum.at(best, faces.ravel(), np.minimum.reduce(best[faces.T]).repeat(3))
        chosen.append(waiting[(best[edges[waiting].T] == waiting).all(axis=0)])
        taken = np.zeros(count, bool)
        taken[edges[chosen[-1]]] = True
        taken[faces[taken[faces.T].any(axis=0)]] = True
        waiting = waiting[~taken[edges[waiting].T].any(axis=0)]
    return np.sort(np.concatenate(chosen))


def _keeps_topology(edges: Array, wiring: Wiring, on_seam: Array) -> Array:
    """Whether each edge's ends share no neighbour but the tips of its faces, counting the mirrored half's too."""
    shared = wiring.neighbours[edges[:, 0]].multiply(wiring.neighbours[edges[:, 1]])
    # Across the seam a vertex has each of its neighbours again.
    degree = wiring.neighbours @ (1 + ~on_seam) * on_seam + wiring.neighbours.sum(axis=1) * ~on_seam
    sides = np.diff(wiring.sides.indptr)[np.searchsorted(wiring.edges @ (wiring.count, 1), edges @ (wiring.count, 1))]
    seamed = on_seam[edges]
    # A collapse onto the seam may join no new pair of vertices there, as both halves would have that edge.
    ties = ((wiring.neighbours @ on_seam - 1)[edges] * ~seamed).sum(axis=1)
    return (
        (shared.sum(axis=1) == sides)
        & (sides == 2 - seamed.all(axis=1))
        & (shared @ (degree <= 3) == 0)
        & (~seamed.any(axis=1) | (shared @ on_seam == ties))
    )


def _round(mesh: Mesh, forms: Array, on_seam: Array, most: int, share: float, rng: np.random.Generator) -> Mesh:
    """`mesh` with at most `most` edges collapsed, and its vertices' `forms` and `on_seam` updated in place."""
    wiring = Wiring(mesh)
    edges = wiring.edges
    points, cost = _merged(mesh.vertices[edges], forms[edges[:, 0]] + forms[edges[:, 1]], on_seam[edges])
    # Chance breaks the ties on a flat face, and lets an edge past a neighbour that can never collapse.
    cheap = np.argsort(cost * rng.uniform(1, 4, len(cost)))[: int(share * len(cost)) + 1]
    cheap = cheap[_keeps_topology(edges[cheap], wiring, on_seam)]
    chosen = cheap[_apart(edges[cheap], mesh.faces, wiring.count)]
    edges, points = edges[chosen], points[chosen]
    owner, vertices, seamed = np.full(wiring.count, -1), mesh.vertices.copy(), on_seam[edges].any(axis=1)
    owner[edges] = np.arange(len(edges))[:, None]
    corners = owner[mesh.faces.T]
    owners = corners.max(axis=0)
    points = _best_places(points, forms[edges].sum(axis=1), seamed)
    points = _keeping_volume(points, Mesh(vertices, mesh.faces[owners >= 0]), owners[owners >= 0], seamed)
    chosen = np.flatnonzero(seamed | (points[:, 0] > 0) | ~on_seam.any())

    vertices[edges] = points[:, None]
    moved = mesh.faces[(corners >= 0).sum(axis=0) == 1]
    before, after = (unit(face_areas(Mesh(positions, moved))) for positions in (mesh.vertices, vertices))
    folded = (dot(before, after) < LEAST_COSINE) & before.any(axis=1)
    # A face that lies in the seam would meet its own mirror image.
    folded |= (vertices[moved, 0] == 0).all(axis=1) & on_seam.any()
    chosen = chosen[~np.isin(chosen, owner[moved[folded]])][:most]

    (kept, gone), vertices, name = edges[chosen].T, mesh.vertices.copy(), np.arange(wiring.count)
    vertices[kept], name[gone] = points[chosen], kept
    forms[kept] += forms[gone]
    on_seam[kept] |= on_seam[gone]
    faces = name[mesh.faces]
    return Mesh(vertices, faces[np.not_equal(*half_edges(faces).T).reshape(-1, 3).all(axis=1)])


def decimate(mesh: Mesh, budget: int, symmetric: bool) -> Mesh:
    """A closed `mesh` with at most `budget` faces, or else as few as its topology allows."""
    if len(mesh.faces) <= budget:
        return mesh
    mesh = Mesh(mesh.vertices.astype(float), mesh.faces)
    if symmetric:
        mesh, budget = right_half(mesh), budget // 2
    forms, on_seam = _quadrics(mesh), (mesh.vertices[:, 0] == 0) & symmetric
    rng, share = np.random.default_rng(0), CHEAP_SHARE
    while (surplus := len(mesh.faces) - budget) > 0 and share < 2:
        fewer = _round(mesh, forms, on_seam, -(-surplus // 2), min(share, 1), rng)
        stalled = len(mesh.faces) - len(fewer.faces) < min(0.02 * len(mesh.faces), surplus)
        share += 0.1 * stalled
        used = np.unique(fewer.faces)
        mesh, forms, on_seam = only_faces(fewer, np.ones(len(fewer.faces), bool)), forms[used], on_seam[used]
    return doubled(mesh) if symmetric else mesh
