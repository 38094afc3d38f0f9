"""Work through a list in several processes, with a progress bar."""

import multiprocessing
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")


def mapped(function: Callable[[Item], Result], items: Sequence[Item], workers: int, title: str) -> list[Result]:
    with multiprocessing.get_context("spawn").Pool(workers, torch.set_num_threads, (1,)) as pool:
        return list(tqdm(pool.imap(function, items), title, len(items), mininterval=5))
