"""Mesh a cloud of oriented points by screened Poisson reconstruction, on a regular grid.

The indicator function's gradient should match the normals, and its value at the points should be one level. As in
the octree solver, the first is solved everywhere, here by Fourier transform, and both together on the nodes near
the points.
"""

from functools import reduce
from itertools import product

import numpy as np
from scipy import fft, sparse
from scipy.sparse.linalg import LinearOperator, cg

from .data import EmptyShapeError, Mesh, Points, dot
from .frame import Array
from .isosurface import isosurface, relax
from .loose import tied_isosurface
from .stencil import keep_fine_detail, stencils
from .threads import THREADS
from .topology import Wiring

#: Cells are sized so that the surface crosses about this many, within these limits in shape units.
SURFACE_CELLS, FINEST, COARSEST = 20_000, 0.011, 0.026
MOST_NODES = 1_200_000
#: Empty nodes round the points' box.
PADDING = 3
#: The weight of the points' level against the gradient, per cell of surface.
SCREENING = 6.0
#: The surface is solved for this many cells further out and then moved back, so that thin parts hold a node.
SWELLING = 0.25
#: Where the indicator falls short of the level, as on a thin part, screening makes up this much more than that.
OVERSHOOT = 0.5
#: That holds in full where this share of the points faces the other way. A stray point would grow into a flake.
TWO_SIDED = 0.3
#: Pinholes are plugged this many times along each axis.
PLUGGINGS = 3
TOLERANCE, MOST_ITERATIONS = 0.03, 12
_CORNERS = np.array(list(product((0, 1), repeat=3)))


def _pitch(offsets: Array, size: Array) -> float:
    probe = size.max() / 48
    cells = (offsets / probe).astype(np.int32)
    # A slanted surface crosses more cells than its area fills.
    area = np.count_nonzero(np.bincount(cells @ np.array([1, 50, 2500], np.int32))) * probe**2 / 1.3
    pitch = np.clip(np.sqrt(area / SURFACE_CELLS), FINEST * size.max() / 2, COARSEST * size.max() / 2)
    return float(max(pitch, np.cbrt(size.prod() / MOST_NODES)))


def _interpolation(at: Array, shape: tuple[int, ...]) -> tuple[Array, Array, sparse.csr_array]:
    """The band's flat node indices, each node's place in the band or -1, and the matrix that reads it `at` points."""
    low = at.astype(np.int32)
    x, y, z = (np.stack([1 - share, share]) for share in (at - low.astype(np.float32)).T)
    weights = (x[:, None, None] * y[:, None] * z).reshape(8, -1).T
    strides = np.array([1, shape[2], shape[2] * shape[1]], np.int32)
    corners = ((low @ strides)[:, None] + (_CORNERS @ strides).astype(np.int32)).ravel()
    used = np.zeros(np.prod(shape), bool)
    used[corners] = True
    band, place = np.flatnonzero(used), np.full(len(used), -1, np.int32)
    place[band] = np.arange(len(band))
    rows = weights.ravel(), place.take(corners), np.arange(0, len(corners) + 1, 8, dtype=np.int32)
    return band, place, sparse.csr_array(rows, shape=(len(at), len(band)))


def _crowds(normals: Array, read: sparse.csr_array) -> tuple[Array, Array]:
    """How many points round each face its way, and how many the other way, as the far side of a thin part does."""
    facing = np.hstack([normals, -normals]).clip(0)
    around = read @ (read.T @ facing)
    return dot(facing, around).clip(0.05), dot(np.roll(facing, 3, axis=1), around)


def _areas(at: Array, normals: Array, crowd: Array) -> Array:
    """The surface that each point stands for, in cells."""
    # A plane through the nodes finds more of itself there than one between them.
    share = at - np.floor(at)
    return np.exp(dot(normals**2, np.log(1 - 2 * share * (1 - share)))) / crowd


def _integrate(gradient: Array, band: Array, shape: tuple[int, ...]) -> Array:
    """The flat grid whose gradient is nearest to `gradient` on the `band` and to zero elsewhere."""
    divergence = np.zeros(np.prod(shape), np.float32)
    for along, stride in zip(gradient.T / 2, (1, shape[2], shape[2] * shape[1]), strict=True):
        divergence[band - stride] += along
        divergence[band + stride] -= along
    z, y, x = ((2 * np.cos(2 * np.pi * np.arange(count) / count) - 2).astype(np.float32) for count in shape)
    laplacian = z[:, None, None] + (y[:, None] + x[: len(x) // 2 + 1])
    laplacian[0, 0, 0] = 1
    spectrum = fft.rfftn(divergence.reshape(shape), workers=THREADS)
    spectrum *= 1 / laplacian
    return fft.irfftn(spectrum, shape, overwrite_x=True, workers=THREADS).ravel()


def _screen(misfit: Array, areas: Array, read: sparse.csr_array, around: Array) -> Array:
    """The smooth change on the band that best cancels `misfit` at the points. `around` (n, 6) names neighbours."""
    count, weights = len(around), SCREENING * areas
    links = (around >= 0).ravel().astype(np.float32), around.ravel().clip(0), np.arange(0, 6 * count + 1, 6, np.int32)
    adjacent, spread = sparse.csr_array(links, shape=(count, count)), read.T
    system = LinearOperator(
        (count, count), lambda x: 6 * x - adjacent @ x + spread @ (weights * (read @ x)), dtype=np.float32
    )
    return cg(system, spread @ (-weights * misfit), rtol=TOLERANCE, maxiter=MOST_ITERATIONS)[0]


def _plug(level: Array, nodes: Array, strides: Array) -> None:
    """Fill the empty `nodes` that lie between two solid ones, which closes pinholes and cracks."""
    for stride in np.tile(strides, PLUGGINGS):
        nodes = nodes[level[nodes] > 0]
        beside = np.maximum(level[nodes - stride], level[nodes + stride])
        level[nodes[beside < 0]] = beside[beside < 0]


def mesh_points(points: Points, outlines: Array | None = None) -> tuple[Mesh, Wiring]:
    """A closed surface through `points`, within the `outlines` of a drawing's canvas."""
    positions, normals = points.positions.astype(np.float32), points.normals.astype(np.float32)
    if not (len(positions) and np.isfinite(positions + normals).all() and (positions != positions[0]).any()):
        raise EmptyShapeError("The sketches gave no points to make a surface from.")
    low, high = (np.array([end(axis) for axis in positions.T]) for end in (np.min, np.max))
    pitch = _pitch(positions - low, high - low)
    counts = np.array([fft.next_fast_len(int(side / pitch) + 2 * PADDING + 2, real=True) for side in high - low])
    origin, shape = ((low + high - pitch * (counts - 1)) / 2).astype(np.float32), tuple(counts[::-1].tolist())

    at = (positions - origin) / np.float32(pitch) + SWELLING * normals
    band, place, read = _interpolation(at, shape)
    crowd, opposed = _crowds(normals, read)
    areas = _areas(at, normals, crowd)
    level = _integrate(read.T @ (areas[:, None] * normals), band, shape)
    level -= np.average(read @ level[band], weights=areas)
    strides = np.array([1, shape[2], shape[2] * shape[1]])
    misfit = read @ level[band]
    misfit += OVERSHOOT * (misfit - 0.08).clip(0) * (opposed / (TWO_SIDED * crowd)).clip(max=1)
    level[band] += _screen(misfit, areas, read, place.take(band[:, None] + np.append(strides, -strides)))
    grid = level.reshape(shape)
    if outlines is not None:
        views = stencils(outlines, origin, pitch, shape)
        beyond = np.broadcast_to(reduce(np.maximum, [view.beyond() for view in views]), shape)
        _plug(level, band[beyond.flat[band] < 0], strides)
        # No camera sees into a narrow slot, so only the drawing can tell that it is empty.
        np.maximum(grid, 0.5 * (beyond - SWELLING), out=grid)
        keep_fine_detail(grid, (place >= 0).reshape(shape), views)

    grid[[0, -1]], grid[:, [0, -1]], grid[..., [0, -1]] = 1, 1, 1
    mesh = isosurface(grid, origin, pitch) if outlines is None else tied_isosurface(grid, origin, pitch, outlines)
    wiring = Wiring(mesh)
    return relax(mesh, wiring, SWELLING * pitch), wiring
