"""Make batches ahead of the training step, so that a GPU does not wait for them."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import torch

Batch = TypeVar("Batch")
THREADS = 3


def prefetched(makers: Iterable[Callable[[], Batch]], device: torch.device) -> Generator[Batch]:
    """What each of the `makers` returns, in order.

    On CUDA each thread has a stream of its own, which reuses a batch's memory as soon as the batch is dropped.
    So wait for the work on one batch to end before taking the next.
    """
    if device.type != "cuda":
        yield from (make() for make in makers)
        return

    def made(make: Callable[[], Batch]) -> Batch:
        batch = make()
        torch.cuda.current_stream().synchronize()
        return batch

    waiting: deque[Future[Batch]] = deque()
    with ThreadPoolExecutor(THREADS, initializer=lambda: torch.cuda.set_stream(torch.cuda.Stream(device, -1))) as pool:
        for make in makers:
            waiting.append(pool.submit(made, make))
            if len(waiting) > THREADS:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
