"""Run independent pieces of a stage side by side. numpy, scipy and OpenCV release Python's lock."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")
THREADS = min(os.cpu_count() or 1, 4)


def in_parallel(function: Callable[..., Result], *arguments: Iterable[Any]) -> list[Result]:
    """Like `map`, in order."""
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(function, *arguments))
