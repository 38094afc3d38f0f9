"""The file of drawn shapes that training maps into memory, and the processes that fill it."""

import json
import multiprocessing
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import asdict
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ..engine.data import OrthosketchError
from ..engine.frame import Array
from .records import RECORD, render_record
from .shapes import Recipe

SHAPES_PER_TASK = 16
#: The records, and how many of them are drawn.
RECORDS, TALLY = "corpus.bin", "corpus.count"


def drawn_in(folder: Path) -> int:
    """How many records an earlier run has left in `folder`."""
    return int((folder / TALLY).read_text() or 0) if (folder / TALLY).exists() and (folder / RECORDS).exists() else 0


def claim(folder: Path, recipes: list[Recipe]) -> None:
    """Make `folder` the work folder of these `recipes`, unless it holds the work of others."""
    record, text = folder / "recipes.json", json.dumps([asdict(recipe) for recipe in recipes])
    begun = drawn_in(folder) or any(path.suffix in (".pt", ".npz") for path in folder.glob("*"))
    if begun and record.exists() and record.read_text() != text:
        raise OrthosketchError(f"{folder} holds a run on other shapes; choose another --work folder.")
    folder.mkdir(parents=True, exist_ok=True)
    record.write_text(text)


def _render(recipes: list[Recipe], path: Path, first: int, layout: np.dtype, draw: Callable[[Recipe], Array]) -> int:
    """Write the records of `recipes` from index `first` on, and return where they end."""
    records = np.memmap(path, layout, "r+", first * layout.itemsize, len(recipes))
    records[:] = [draw(recipe) for recipe in recipes]
    records.flush()
    return first + len(recipes)


class Corpus:
    """The `recipes`' records in a `folder`. Those that are not there yet are drawn in the background."""

    def __init__(
        self,
        recipes: list[Recipe],
        folder: Path,
        layout: np.dtype = RECORD,
        draw: Callable[[Recipe], Array] = render_record,
    ) -> None:
        self.recipes, self._draw = recipes, draw
        self._path, self._tally, self._count = folder / RECORDS, folder / TALLY, drawn_in(folder)
        self._records = np.memmap(self._path, layout, "r+" if self._count else "w+", shape=len(recipes))
        self._tasks: deque[Future[int]] = deque()
        self._pool: ProcessPoolExecutor | None = None
        self._collecting = threading.Lock()

    def start(self, workers: int) -> None:
        self._tally.write_text(str(self._count))
        self._pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))
        for first in range(self._count, len(self.recipes), SHAPES_PER_TASK):
            some = self.recipes[first : first + SHAPES_PER_TASK]
            self._tasks.append(self._pool.submit(_render, some, self._path, first, self._records.dtype, self._draw))

    def _collect(self) -> None:
        self._count = self._tasks.popleft().result()
        self._tally.write_text(str(self._count))

    def wait_for(self, count: int) -> None:
        """Return once so many records are drawn, or all."""
        with tqdm(desc="Drawing shapes", total=min(count, len(self.recipes)), mininterval=5) as bar:
            while self._count < bar.total:
                self._collect()
                bar.update(min(self._count, bar.total) - bar.n)

    def drawn(self) -> Array:
        """The records so far, in the order of their recipes."""
        with self._collecting:
            while self._tasks and self._tasks[0].done():
                self._collect()
        return self._records[: self._count]

    def close(self) -> None:
        """Stop drawing."""
        self._tasks.clear()
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
