"""Find the bevels between a mesh's faces, and make edges of them. Lengths are in mean edge lengths."""

import numpy as np
from scipy.spatial import KDTree

from .data import Mesh, dot, unit
from .flattening import Surface
from .frame import Array
from .topology import Wiring, components, face_areas

#: A bevel reaches this far from a face, and so many edges from its middle.
BEVEL, RINGS = 5.85, 4
#: Two faces make an edge if the cosine between their normals is within this.
EDGE_COSINE = 0.8
#: Where two rows are equally near to an edge, the one that faces more this way is taken, or they would take turns.
FAVOURED = np.array([0.05, 0.13, 0.22])
#: A run ends where its direction turns by more than this cosine from one vertex to the next.
ONWARD = 0.9
#: A run of fewer vertices would only make a spike, or leave a dent if it is not wanted. So it goes with the runs that
#: it joins, up to so many away.
SHORTEST_RUN, SHORTEST_GAP, JOINS = 10, 20, 4
#: No vertex moves further than this.
FARTHEST_MOVE = 3.0
#: A face has folded over if this much area points the wrong way. A sliver may point anywhere.
FOLD = 0.07
#: An edge fades out over so many edges, and the surface beside it follows over so many.
FADING, FOLLOWING = 4, 6


def _sources(surface: Surface, wiring: Wiring) -> Array:
    """For each vertex the calm one whose face it continues, or -1 if none is near."""
    calm = surface.calm
    border = np.flatnonzero(calm & wiring.beside(~calm))
    source = np.where(calm, np.arange(len(calm)), -1)
    if len(border):
        places = np.hstack([surface.mesh.vertices / surface.length, 4 * surface.normals])
        _, nearest = KDTree(places[border], balanced_tree=False).query(
            places[~calm], eps=0.1, distance_upper_bound=BEVEL
        )
        source[~calm] = np.append(border, -1)[nearest]
    return source


def _middles(vertices: Array, faces: Array) -> Array:
    """The corner opposite the longest side of each of `faces` that is nearly a line."""
    sides = np.linalg.norm(vertices[faces[:, [1, 2, 0]]] - vertices[faces[:, [2, 0, 1]]], axis=2)
    return faces[np.arange(len(faces)), sides.argmax(axis=1)][sides.max(axis=1) > 0.48 * sides.sum(axis=1)]


class Bevels:
    """The middle rows of a surface's bevels, in runs from corner to corner.

    A calm vertex's face has its normal, and lies `heights` above it. One face at each bevel is flat or among `walls`.
    """

    def __init__(
        self, surface: Surface, wiring: Wiring, walls: Array | bool = False, heights: Array | float = 0
    ) -> None:
        self._surface, self._wiring = surface, wiring
        vertices, source = surface.mesh.vertices, _sources(surface, wiring)
        self._known, self._held = source >= 0, surface.flat | (surface.calm & np.logical_not(walls))
        #: for each of the mesh's vertices, the normal of the face that it continues
        self.normals = surface.normals[source] * self._known[:, None]
        self._offsets = (dot(surface.normals, vertices) + heights)[source] * self._known
        self._on_faces = self._projected(vertices)
        #: the rows' vertices, and where they would lie on the edges
        self.row, self.places, others = self._meetings((surface.flat | walls)[source])
        self.ways = np.linalg.norm(self.places - vertices[self.row], axis=1) / surface.length
        self.beside_flat = surface.flat[source[self.row]] | surface.flat[source[others]]
        self.cosines = dot(self.normals[self.row], self.normals[others])
        self.directions = unit(np.cross(self.normals[self.row], self.normals[others]))
        self._found = self._among(self.row)
        self._links = np.searchsorted(self.row, wiring.within(self._found))
        onward = np.abs(dot(*self.directions[self._links.T])) > ONWARD
        self._runs = components(self._links[onward], len(self.row))
        self._corners = self._among(self.row[self._links[~onward].ravel()])

    def _among(self, vertices: Array) -> Array:
        return np.bincount(vertices, minlength=self._wiring.count) > 0

    def _projected(self, points: Array, chosen: Array | slice = slice(None)) -> Array:
        points, normals = points[chosen], self.normals[chosen]
        return points + normals * (self._offsets[chosen] - dot(normals, points))[:, None]

    def _thinned(self, one: Array, other: Array, first: Array) -> Array:
        """Whether the `first` end of each edge is taken, after sparing vertices whose neighbours are taken anyway."""
        taken, left = np.where(first, one, other), np.where(first, other, one)
        in_row = self._among(taken)
        spare = in_row & ~self._among(taken[~in_row[left]])
        spare[np.maximum(one, other)[spare[one] & spare[other]]] = False
        return first ^ spare[taken]

    def _meetings(self, firm: Array) -> tuple[Array, Array, Array]:
        """Of the edges from a `firm` face to another: the ends nearer to where they meet, that place, and far ends."""
        normals, (one, other) = self.normals, self._wiring.edges.T
        apart = np.abs(dot(normals.take(one, axis=0), normals.take(other, axis=0))) < EDGE_COSINE
        one, other = self._wiring.edges[apart & self._known[one] & self._known[other] & (firm[one] | firm[other])].T
        gaps = [self._offsets[b] - dot(normals[b], self._on_faces[a]) for a, b in ((one, other), (other, one))]
        favour = np.exp((normals[one] - normals[other]) @ FAVOURED)
        first = self._thinned(one, other, np.abs(gaps[0]) <= favour * np.abs(gaps[1]))
        row, sample, slot = np.unique(np.where(first, one, other), return_index=True, return_inverse=True)
        theirs = normals[others := np.where(first, other, one)]
        # The small ridge keeps a vertex from sliding along the edge.
        system, wanted = np.einsum("ni,nj->nij", normals[row], normals[row]) + 0.01 * np.eye(3), np.zeros((len(row), 3))
        np.add.at(system, slot, np.einsum("ni,nj->nij", theirs, theirs))
        np.add.at(wanted, slot, theirs * np.where(first, gaps[0], gaps[1])[:, None])
        return row, self._on_faces[row] + np.linalg.solve(system, wanted[..., None])[..., 0], others[sample]

    def near_corners(self) -> Array:
        """Which vertices of the rows are within two edges of another run."""
        return self._wiring.beside(self._wiring.beside(self._corners))[self.row]

    def mean(self, values: Array) -> Array:
        """For each vertex of the rows, the mean of the `values` in its run."""
        return (np.bincount(self._runs, values) / np.bincount(self._runs))[self._runs]

    def _with_short_runs(self, wanted: Array) -> Array:
        long = np.bincount(self._runs)[self._runs] >= np.where(wanted, SHORTEST_RUN, SHORTEST_GAP)
        votes, (one, other) = np.where(wanted, 1, -1) * long, np.vstack([self._links, self._links[:, ::-1]]).T
        for _ in range(JOINS):
            votes = np.where(long, votes, np.sign(self.mean(np.bincount(one, votes[other], len(votes)))))
        return votes > 0

    def sharpened(self, wanted: Array) -> Mesh:
        """The mesh with only its positions changed, given whether the run of each vertex of the rows is `wanted`."""
        mesh, wiring = self._surface.mesh, self._wiring
        good = self._with_short_runs(wanted) & (self.ways < FARTHEST_MOVE)
        on_edge = near = self._among(self.row[good])
        doubtful = (self._found & ~on_edge) | ~self._known
        for _ in range(RINGS):
            near = near | (wiring.beside(near) & ~doubtful)
        lifted = near & ~self._held & ~on_edge
        sharp, beside = np.where(lifted[:, None], self._on_faces, mesh.vertices), np.flatnonzero(lifted)
        sharp[self.row[good]] = self.places[good]
        faces = mesh.faces[near[mesh.faces[:, 0]]]
        loose = _middles(sharp, faces[on_edge[faces.T].all(axis=0)])
        for _ in range(2):
            mean = wiring.mean(sharp)
            sharp[beside], sharp[loose] = self._projected(mean, beside), mean[loose]

        # An edge fades out where it runs into something round, or would fold the surface.
        areas = dot(face_areas(Mesh(sharp, faces)), self.normals[faces].mean(axis=1))
        doubtful[faces[areas < -FOLD * self._surface.length**2]] = True
        doubt = doubtful.astype(np.float32)[:, None]
        for _ in range(FADING):
            doubt = np.maximum(doubt, 1.3 * wiring.mean(doubt)).clip(0, 1)
        moves = (1 - 2 * doubt).clip(0) * (sharp - mesh.vertices)
        free = np.flatnonzero(~(self._surface.flat | lifted | on_edge))
        lifts, averaging = self.normals * (dot(self.normals, moves) * lifted)[:, None], wiring.averaging[free]
        for _ in range(FOLLOWING):
            lifts[free] = averaging @ lifts
        moves[free] = lifts[free]
        return Mesh(mesh.vertices + moves, mesh.faces)
