"""Work on several threads, while reading and writing stay on the calling one."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Callable, TypeVar

import numpy as np

Item = TypeVar("Item")
Result = TypeVar("Result")

# One thread reads, so more workers than this would only hold more tiles in memory.
MAX_WORKERS = 8
# Items that wait their turn, so that no worker idles while this thread reads or writes.
_READ_AHEAD = 2
# Just under the most that glibc lets its mmap threshold grow to. See mallopt(3).
_LARGE_BLOCK_BYTES = 31 * 2**20


def map_in_order(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int | None
) -> Iterator[Result]:
    """Like `Executor.map`, but takes items only as fast as they are worked off."""
    workers = min(threads or os.cpu_count() or 1, MAX_WORKERS)
    # Once it has freed a block this large, glibc reuses one tile's memory for the next. Otherwise
    # it hands that back to the system each time, which makes a run in QGIS a third longer.
    np.empty(_LARGE_BLOCK_BYTES, np.uint8)

    def work(item: Item) -> Result:
        with np.errstate(all="ignore"):
            return function(item)

    if workers == 1:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(workers) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > workers + _READ_AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
