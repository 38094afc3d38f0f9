"""Make new shapes from a mesh in shape units. Mirror symmetry in X mostly stays."""

import numpy as np
import trimesh

from ..engine.data import Mesh
from ..engine.frame import Array
from ..engine.topology import Wiring, components, face_areas, half_edges, only_faces, to_vertices
from .parts import join, pair, place, turned

#: Larger meshes are smooth enough as they are.
MOST_FACES_TO_SUBDIVIDE = 3000


def warp(mesh: Mesh, rng: np.random.Generator) -> Mesh:
    """Change the proportions along each axis. Upright faces stay upright."""
    box = np.abs(mesh.vertices).max(axis=0) + 1e-6
    position = mesh.vertices / box
    waves = rng.uniform(-0.16, 0.16, 3) * np.sin(np.pi * position)
    shifts = rng.uniform(-0.25, 0.25, 3) * (0, 1, 1) * (1 - position**2)
    stretch = np.exp(rng.normal(0, 0.18, 3))
    if np.isclose(box[0], box[1], 0.05):  # Keeps turned forms round.
        waves[:, :2], shifts[:, :2], stretch[1] = 0, 0, stretch[0]
    return Mesh((position + waves + shifts) * box * stretch, mesh.faces)


def lean(mesh: Mesh, rng: np.random.Generator) -> Mesh:
    """Taper `mesh` towards its top or bottom, or let it lean forward or back."""
    height = mesh.vertices[:, 2:] / (np.abs(mesh.vertices[:, 2]).max() + 1e-6)
    if rng.random() < 0.65:
        return place(mesh, 1 + rng.uniform(-0.25, 0.2) * height * (1, 1, 0))
    return place(mesh, at=rng.uniform(-0.25, 0.25) * mesh.vertices[:, 2:] * (0, 1, 0))


def tip(mesh: Mesh, rng: np.random.Generator) -> Mesh:
    """`mesh` turned about X: onto its back, front or head, or now and then by any angle."""
    angle = rng.uniform(-1, 1) if rng.random() < 0.25 else rng.integers(1, 4) * np.pi / 2
    return turned(mesh, np.degrees(angle), "x")


def subdivide(mesh: Mesh) -> Mesh:
    """A rounder, cartoon-like version. An open mesh would come apart, so it stays as it is."""
    if len(mesh.faces) > MOST_FACES_TO_SUBDIVIDE or not trimesh.Trimesh(mesh.vertices, mesh.faces).is_watertight:
        return mesh
    for _ in range(2):
        mesh = Mesh(*trimesh.remesh.subdivide(mesh.vertices, mesh.faces))
        sums = to_vertices(mesh, np.column_stack([mesh.vertices[mesh.faces].mean(axis=1), np.ones(len(mesh.faces))]))
        mesh = Mesh(sums[:, :3] / sums[:, 3:].clip(1), mesh.faces)
    return mesh


def caricature(mesh: Mesh, rng: np.random.Generator) -> Mesh:
    """Swell, shrink, drag and turn a few regions, as a cartoon does to heads, bellies and limbs."""
    vertices = mesh.vertices
    for _ in range(rng.integers(2, 6)):
        centre, reach = vertices[rng.integers(len(vertices))] * (rng.random() < 0.5, 1, 1), rng.uniform(0.25, 0.7)
        swelling, drag = rng.uniform(-0.2, 0.45), rng.normal(0, 0.13, 3) * reach
        spin = rng.normal(0, 0.25, 3)
        offsets = [(vertices * mirror - centre, mirror) for mirror in ((1, 1, 1), (-1, 1, 1))]
        vertices = vertices + sum(
            np.exp(-(offset**2).sum(axis=1, keepdims=True) / reach**2)
            * (swelling * offset + drag + np.cross(spin, offset))
            * mirror
            for offset, mirror in offsets
        )
    return Mesh(vertices, mesh.faces)


def lower_arms(mesh: Mesh, rng: np.random.Generator) -> Mesh:
    """Bend arms that are held out to the sides down at the shoulders, and in at the elbows. Other meshes stay."""
    side, reach = np.abs(mesh.vertices[:, 0]), np.abs(mesh.vertices[:, 0]).max()
    hands = mesh.vertices[side > 0.6 * reach, 2]
    if reach < 0.6 or np.ptp(hands) > 0.4:
        return mesh
    shoulder = reach * rng.uniform(0.2, 0.3)
    arm = ((0.4 - np.abs(mesh.vertices[:, 2] - hands.mean())) / 0.15).clip(0, 1)
    places = side + 1j * (mesh.vertices[:, 2] - hands.mean())
    for joint, angle in ((0.6 * reach, rng.uniform(0, 1.1)), (shoulder, rng.uniform(0.8, 1.45))):
        bend = angle * ((side - joint) / 0.16 + 0.5).clip(0, 1) * np.where(side > 0.6 * reach, 1, arm)
        places = joint + (places - joint) * np.exp(-1j * bend)
    across = places.real * np.sign(mesh.vertices[:, 0])
    return Mesh(np.column_stack([across, mesh.vertices[:, 1], places.imag + hands.mean()]), mesh.faces)


def _part_centres(mesh: Mesh) -> Array:
    """For each face, the centre of its loose part."""
    part = components(half_edges(mesh.faces), len(mesh.vertices))[mesh.faces[:, 0]]
    area = np.linalg.norm(face_areas(mesh), axis=1) + 1e-12
    sums = np.column_stack([np.bincount(part, area * along) for along in mesh.vertices[mesh.faces].mean(axis=1).T])
    return sums[part] / np.bincount(part, area)[part, None]


def resize_parts(mesh: Mesh, rng: np.random.Generator) -> Mesh:
    """Stretch each closed loose part about its middle, and equal parts equally. An open one would leave a crack."""
    wiring = Wiring(mesh)
    part, borders = components(wiring.edges, wiring.count), wiring.edges[np.diff(wiring.sides.indptr) == 1]
    closed = ~np.isin(part, part[borders])
    low, high = np.full((part.max() + 1, 3), np.inf), np.full((part.max() + 1, 3), -np.inf)
    np.minimum.at(low, part, mesh.vertices)
    np.maximum.at(high, part, mesh.vertices)
    size, middle = (high - low)[part], (high + low)[part] / 2
    # Growing more often than not, a part stays in touch with its neighbours.
    change = 0.1 + 0.25 * np.sin(np.log(size + 0.02) @ rng.normal(0, 2, (3, 3)) + rng.uniform(0, 2 * np.pi, 3))
    change[:, 1] = np.where(np.isclose(size[:, 0], size[:, 1], 0.05), change[:, 0], change[:, 1])
    stretched = mesh.vertices + (mesh.vertices - middle) * change / (1 + 2 * size) * closed[:, None]
    return Mesh(stretched.clip((-np.inf, -np.inf, low[:, 2].min()), None), mesh.faces)


def strip(mesh: Mesh, rng: np.random.Generator) -> Mesh:
    """`mesh` without the loose parts towards one side, unless they are most of it."""
    centres = _part_centres(mesh)
    along = np.column_stack([np.abs(centres[:, 0]), centres[:, 1:]]) @ (rng.normal(size=3) + np.array((0.7, 0, 0.7)))
    kept = along <= along.min() + rng.uniform(0.5, 0.95) * np.ptp(along) + 1e-6
    area = np.linalg.norm(face_areas(mesh), axis=1)
    return only_faces(mesh, kept) if area[kept].sum() > 0.6 * area.sum() else mesh


def _beyond(mesh: Mesh, axis: int, share: float) -> tuple[Mesh, Mesh]:
    """The loose parts whose centres lie below and above a `share` of the way along `axis`."""
    along = mesh.vertices[mesh.faces, axis].mean(axis=1)
    above = _part_centres(mesh)[:, axis] > along.min() + share * np.ptp(along)
    return only_faces(mesh, ~above), only_faces(mesh, above)


def annex(host: Mesh, donor: Mesh, rng: np.random.Generator) -> Mesh:
    """`host` with a smaller `donor` that stands on the same floor and is partly sunk into one side."""
    donor = place(turned(donor, 90 * rng.integers(4)), rng.uniform(0.45, 0.95))
    at = host.vertices.max(axis=0) * rng.uniform(0.3, 1) * rng.choice((-1, 1)) * np.eye(3)[rng.integers(2)]
    at[2] = host.vertices[:, 2].min() - donor.vertices[:, 2].min()
    return join(host, place(donor, at=at))


def mix(host: Mesh, donor: Mesh, rng: np.random.Generator) -> Mesh:
    """`host` with its upper or rear parts exchanged for the `donor`'s, or else with the donor stuck on."""
    axis, share = int(rng.choice((1, 2), p=(0.3, 0.7))), rng.uniform(0.3, 0.7)
    (kept, old), (_, new) = _beyond(host, axis, share), _beyond(donor, axis, share)
    if all(len(part.faces) and np.ptp(part.vertices, axis=0).min() > 0.05 for part in (kept, old, new)):
        scale = np.ptp(old.vertices, axis=0) / np.ptp(new.vertices, axis=0)
        return join(kept, place(new, scale, old.vertices.min(axis=0) - scale * new.vertices.min(axis=0)))
    at = host.vertices[rng.integers(len(host.vertices))]
    if rng.random() < 0.75:
        return join(host, pair(place(donor, rng.uniform(0.15, 0.35), at)))
    return join(host, place(donor, rng.uniform(0.3, 0.7), (0, 0, host.vertices[:, 2].max())))
