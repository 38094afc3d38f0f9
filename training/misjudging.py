"""Views whose proportions were judged by eye, so that one part lies at different places in two of them."""

import numpy as np

from ..engine.frame import Array
from ..engine.sketches.warps import FAR

#: The usual error of a place lies between these, in shape units, along an axis of full length.
ERRORS = (0.012, 0.08)
MOST_KNOTS = 7
#: No stretch is drawn shorter or longer by more than this factor.
MOST_STRETCH = 2.0
#: So many proportions are right, and so many across the shape are as wrong on the left as on the right.
EXACT_SHARE, MIRRORED_SHARE = 0.2, 0.55


def _places(low: float, high: float, rng: np.random.Generator) -> Array:
    """(2, k) true and drawn places from `low` to `high`, at both of which they are the same."""
    true = np.r_[low, np.sort(rng.uniform(low, high, rng.integers(MOST_KNOTS) + 1)), high]
    errors = rng.normal(size=len(true))
    # One part that is drawn too long pushes the others along.
    errors = errors.cumsum() / 1.5 if rng.random() < 0.5 else errors
    errors -= np.interp(true, (low, high), errors[[0, -1]])
    errors *= np.exp(rng.uniform(*np.log(ERRORS))) * np.sqrt(high)
    lengths = np.diff(true + errors).clip(np.diff(true) / MOST_STRETCH, np.diff(true) * MOST_STRETCH)
    return np.stack([true, low + np.r_[0, lengths.cumsum()] * (high - low) / lengths.sum()])


def misjudged(half: float, across: bool, rng: np.random.Generator) -> Array:
    """(2, k) true and drawn places on an axis, perhaps the one `across` the shape, that reaches to `half`."""
    half = max(half, 0.01)
    if rng.random() < EXACT_SHARE:
        places = np.zeros((2, 0))
    elif across and rng.random() < MIRRORED_SHARE:
        places = _places(0, half, rng)[:, 1:]
        places = np.hstack([-places[:, ::-1], places])
    else:
        places = _places(-half, half, rng)
    return np.pad(places, ((0, 0), (1, 1)), constant_values=(-FAR, FAR))
