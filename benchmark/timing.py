"""Stopwatches."""

import time
from collections.abc import Callable

import numpy as np


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def median(call: Callable[[], object], repeats: int) -> float:
    return float(np.median([seconds(call) for _ in range(repeats)]))
