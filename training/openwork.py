"""Random slatted, latticed and pierced things, with the closed panels that look like them in a drawing."""

import itertools

import numpy as np

from ..engine.data import Mesh
from ..engine.frame import Array
from .parts import (
    CIRCLE,
    SQUARE,
    Random,
    around,
    ball,
    block,
    join,
    limb,
    pair,
    pierced,
    place,
    prism,
    rod,
    turned,
    walls,
)


def _slats(wide: float, high: float, deep: float, rng: Random) -> Mesh:
    """Upright boards or spindles, perhaps fanned out."""
    count = int(np.clip(2 * wide / rng.uniform(0.07, 0.35), 1, 16))
    pitch, round_ = 2 * wide / (count + rng.choice([0, 1])), rng.random() < 0.35
    half = min(deep, pitch / 4) if round_ else pitch * rng.uniform(0.1, 0.42)
    slat = place(prism(CIRCLE[::4] if round_ else SQUARE), (half, deep, high / 2), (0, 0, high / 2))
    slats = join(*(place(slat, at=(pitch * (k - (count - 1) / 2), 0, 0)) for k in range(count)))
    fan = rng.choice([0, 0, rng.uniform(0, 0.5)])
    return place(slats, 1 - fan * (1 - slats.vertices[:, 2:] / high) * (1, 0, 0))


def _rungs(wide: float, high: float, deep: float, rng: Random) -> Mesh:
    return place(turned(_slats(high / 2, 2 * wide, deep, rng), 90, "y"), at=(-wide, 0, high / 2))


def _grid(wide: float, high: float, deep: float, rng: Random) -> Mesh:
    return join(_slats(wide, high, deep, rng), _rungs(wide, high, deep * rng.uniform(0.6, 1.3), rng))


def _truss(wide: float, high: float, deep: float, rng: Random) -> Mesh:
    """A zigzag, or crosses."""
    stops = np.linspace(-wide, wide, int(np.clip(2 * wide / high * rng.uniform(0.8, 2), 1, 14)) + 1)
    bays = enumerate(itertools.pairwise(stops))
    zigzag = join(*(rod((a, 0, k % 2 * high), (b, 0, high - k % 2 * high), deep) for k, (a, b) in bays))
    return join(zigzag, place(zigzag, (1, 1, -1), (0, 0, high))) if rng.random() < 0.4 else zigzag


def _plate(wide: float, high: float, deep: float, rng: Random) -> Mesh:
    """A row of round or cornered eyes. One plate in three has a skin across them."""
    count = int(np.clip(2 * wide / high * rng.uniform(0.6, 1.5), 1, 6))
    half, eye = np.array([wide / count, high / 2]), (SQUARE, CIRCLE[::4], CIRCLE, CIRCLE)[rng.integers(4)]
    tile = pierced(eye * rng.uniform(0.3, 0.9) * (half if rng.random() < 0.5 else half.min()), eye, half, deep, 1)
    parts = [place(tile, at=((2 * k + 1) * half[0] - wide, 0, half[1])) for k in range(count)]
    return join(*parts, *[block((-wide, 0, 0), (wide, deep / 2, high))][: int(rng.random() < 1 / 3)])


def _boards(wide: float, high: float, deep: float, rng: Random) -> Mesh:
    """A closed panel: plain, padded, raised, or with battens."""
    panel = block((-wide, -deep / 2, 0), (wide, deep / 2, high))
    inset = min(wide, high / 2) * rng.uniform(0.1, 0.5)
    field = block(
        (inset - wide, -2 * deep, inset), (wide - inset, deep, high - inset), ball(0.3) if deep > 0.02 else None
    )
    return join(
        panel, *([], [field], [_slats(wide, high, deep, rng)], [_rungs(wide, high, deep, rng)])[rng.integers(4)]
    )


#: What fills a frame from X = -wide to wide and from Z = 0 to high, and how often.
INFILLS = {_slats: 5, _rungs: 3, _grid: 1, _truss: 2, _plate: 1, _boards: 4, None: 2}


def screen(wide: float, low: float, high: float, bar: float, rng: Random) -> Mesh:
    """In the plane Y = 0: two posts from Z = 0, rails at `low` and `high`, and what fills them."""
    section, top, bottom = SQUARE if rng.random() < 0.65 else CIRCLE[::4], *(bar * 2.5 ** rng.uniform(-0.4, 1, 2))
    parts = [pair(rod((wide, 0, 0), (wide, 0, high + rng.choice([0, top, 3 * top])), bar, section))]
    for level, half in ((high, top), (low, bottom)):
        parts.append(
            block((-wide, -0.8 * bar, level - half), (wide, 0.8 * bar, level + half), place(prism(section), up=0))
        )
    odds = np.array(list(INFILLS.values()))
    if infill := list(INFILLS)[rng.choice(len(odds), p=odds / odds.sum())]:
        parts.append(place(infill(wide, high - low, bar * rng.uniform(0.3, 0.7), rng), at=(0, 0, low)))
    return join(*parts)


def chair(rng: Random) -> Mesh:
    """A chair or bench whose back, arms and stretchers are screens, or bent tubes with pads."""
    x, y = rng.uniform(0.35, 0.55) * rng.choice([1, 1, 1, 2.2]), rng.uniform(0.35, 0.5)
    bar, high, back = rng.uniform(0.018, 0.05), rng.uniform(0.5, 1.1), rng.uniform(0.5, 1.3)
    pad, thick = ball(rng.uniform(0.2, 0.6)) if rng.random() < 0.45 else prism(), rng.uniform(0.02, 0.1)
    parts = [place(pad, (x + bar, y + bar, thick)), place(pad, (x, y, 0.02), (0, 0, -thick))]
    arm = back * rng.uniform(0.3, 0.7)
    if rng.random() < 0.7:
        rest = screen(x, back * rng.uniform(0, 0.45), back, bar, rng)
        if rng.random() < 0.45:
            parts.append(walls(x, y, rest, screen(y, arm * rng.uniform(0, 0.4), arm, bar, rng), 0))
    else:
        posts = pair(rod((x * rng.uniform(0.1, 1), 0, 0), (x * rng.uniform(0.3, 1), 0, back), bar, CIRCLE[::4]))
        low = back * rng.uniform(0.15, 0.7)
        rest = join(posts, block((-x - bar, -thick - bar, low), (x + bar, 0, back + bar), pad))
        if rng.random() < 0.6:
            path = [(x, -y * 0.7, -thick), (x + 0.1, -y * 0.8, arm * 0.8), (x + 0.1, 0, arm), (x * 0.9, y, arm)]
            parts.append(pair(limb(path, [bar, bar])))
    across, up = rest.vertices[:, :1] / x, rest.vertices[:, 2:] / back
    bow = rng.uniform(0, 0.3) * up + rng.choice([0, 0.12]) * (1 - across**2)
    arch = rng.choice([0, rng.uniform(0, 0.15)]) * up * (1 - across**2)
    parts.append(place(rest, 1 + rng.uniform(-0.15, 0.2) * up * (1, 0, 0), (bow + y) * (0, 1, 0) + arch * (0, 0, 1)))
    level = -high * rng.uniform(0.3, 1)
    legs = [rod((x, side, -high), (x, side, 0), bar, CIRCLE[::4] if rng.random() < 0.5 else SQUARE) for side in (y, -y)]
    rails = [((x, -y, level), (x, y, level)), *(((0, s, level * k), (x, s, level * k)) for s, k in ((y, 1), (-y, 0.7)))]
    base = pair(join(*legs, *(rod(*ends, bar * 0.7) for ends in rails if rng.random() < 0.55)))
    return join(*parts, place(base, 1 - rng.choice([0, rng.uniform(0, 0.25)]) * base.vertices[:, 2:] * (1, 1, 0)))


def pen(rng: Random) -> Mesh:
    """Cots, crates, gates, cages and racks."""
    (x, y), high, bar = rng.uniform(0.3, 1, 2), rng.uniform(0.4, 1.8), rng.uniform(0.018, 0.06)
    low = high * rng.uniform(0.03, 0.45)
    long, short = (screen(half, low, high * rng.choice([1, 1, rng.uniform(0.6, 1)]), bar, rng) for half in (x, y))
    if rng.random() < 0.2:
        return join(long, pair(block((x - bar, -y / 2, 0), (x + bar, y / 2, bar))))
    if rng.random() < 0.15:
        sides = int(rng.choice([6, 8]))
        return around(place(long, at=(0, x / np.tan(np.pi / sides), 0)), sides)
    boards = [(low, bar), (high, bar), (low + 0.1, rng.uniform(0.05, 0.2))][: rng.integers(4)]
    floors = (block((-x, -y, level - half), (x, y, level + half)) for level, half in boards)
    return join(walls(x, y, long, short, int(rng.integers(not boards, 3))), *floors)


def _bail(vertices: Array, rng: Random) -> Mesh:
    """A handle, strut or guard from one outermost point to another, in a plane through Z."""
    across, angles = np.eye(3)[rng.integers(2)], rng.uniform(-0.8, 2.6) + rng.uniform(0.2, 0.9) * np.array([-1, 0, 1])
    first, out, last = np.outer(np.cos(angles), across) + np.outer(np.sin(angles), (0, 0, 1))
    ends = vertices[[(vertices @ way + rng.normal(0, 0.08, len(vertices))).argmax() for way in (first, last)]]
    reach = max((vertices @ out).max() - ends.mean(axis=0) @ out, 0) * rng.random() + rng.uniform(0.08, 0.35)
    path = [
        ends[0] - 0.03 * out,
        *(ends + reach * out + (ends[::-1] - ends) * rng.uniform(0, 0.3)),
        ends[1] - 0.03 * out,
    ]
    radius = rng.uniform(0.015, 0.06)
    if np.linalg.norm(ends[0] - ends[1]) < 0.1:
        return rod(path[0], path[1], radius)
    if rng.random() < 0.5:
        return limb(path, [radius, radius])
    return join(*(rod(start, end, radius) for start, end in itertools.pairwise(path)))


def fit_out(mesh: Mesh, rng: Random) -> Mesh:
    """`mesh`, which is in shape units, with bails on it, or a rack on top, beside or below."""
    if rng.random() < 0.55:
        bails = join(*(_bail(mesh.vertices, rng) for _ in range(rng.integers(1, 3))))
        return join(mesh, pair(bails) if rng.random() < 0.6 else bails)
    half, at = mesh.vertices.max(axis=0), np.zeros(3)
    (x, y), high, bar = (half[:2] * rng.uniform(0.3, 1, 2)).clip(0.1), rng.uniform(0.15, 0.7), rng.uniform(0.012, 0.03)
    long, short = (screen(wide, high * rng.uniform(0.05, 0.3), high, bar, rng) for wide in (x, y))
    below = mesh.vertices[(np.abs(mesh.vertices[:, :2]) < (x + 0.05, y + 0.05)).all(axis=1), 2]
    top = below.max() if len(below) else half[2]
    at[1:] = [(0, top - high * rng.uniform(0, 0.3)), (-half[1] - 0.8 * y, -half[2]), (0, -half[2] - high)][
        rng.integers(3)
    ]
    lid = [block((-x, -y, high - bar), (x, y, high + bar))][: rng.integers(2)]
    return join(mesh, place(join(walls(x, y, long, short, 2), *lid), at=at))
