"""Threads that wait for downloads, and leave QGIS's network stack to the job's own thread.

That stack waits for QGIS's main thread, which in a script is the job's, and is waiting for them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

Result = TypeVar("Result")

_POLL_SECONDS = 0.005


class HelperThreads:
    """A pool whose `with` block ends by cancelling tasks not yet begun, and awaiting the rest."""

    def __init__(self, count: int) -> None:
        self._pool = ThreadPoolExecutor(count)
        self._tasks: list[Future[None]] = []
        self._calls: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()

    def __enter__(self) -> HelperThreads:
        return self

    def __exit__(self, *error: object) -> None:
        for task in self._tasks:
            task.cancel()
        while not all(task.done() for task in self._tasks):
            with suppress(Empty):
                self._calls.get(timeout=_POLL_SECONDS)[1].cancel()
        self._pool.shutdown()

    def start(self, task: Callable[[], None]) -> None:
        """Runs `task` on a helper thread."""
        self._tasks.append(self._pool.submit(task))

    def on_own_thread(self, call: Callable[[], Result]) -> Result:
        """Has the job's thread make the `call` for a task, and waits for the result."""
        result: Future[Result] = Future()
        self._calls.put((call, result))
        return result.result()

    def serve(self) -> Iterator[float]:
        """Makes the tasks' calls, and yields the share that is done. A failure ends it at once."""
        pending = list(self._tasks)
        while pending:
            with suppress(Empty):
                call, result = self._calls.get(timeout=_POLL_SECONDS)
                try:
                    result.set_result(call())
                except Exception as error:  # noqa: BLE001 - the task raises it
                    result.set_exception(error)
            for task in [task for task in pending if task.done()]:
                task.result()
                pending.remove(task)
            yield 1 - len(pending) / len(self._tasks)
