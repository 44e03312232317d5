"""Keeps BLAS to one thread during a run.

Its threads would fight ours, and change how sums are rounded, so that the same seed gave another
map. threadpoolctl finds the libraries where it is present, but QGIS on Windows lacks it.
"""

from __future__ import annotations

import ctypes
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

_LINKED_TO_BLAS = ("numpy.linalg._umath_linalg", "scipy.linalg._fblas")
# The setter and the getter of each build.
_FUNCTIONS = (
    ("MKL_Set_Num_Threads", "MKL_Get_Max_Threads"),
    *(
        (f"{prefix}openblas_set_num_threads{suffix}", f"{prefix}openblas_get_num_threads{suffix}")
        for prefix in ("", "scipy_")
        for suffix in ("", "64_")
    ),
)

_lock = threading.Lock()
_runs = 0
_earlier: list[tuple[Any, int]] = []


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limits BLAS to one thread in the whole process, until the last run to use it ends."""
    global _runs
    with _lock:
        _runs += 1
        for set_threads, get_threads in thread_controls():
            if (count := get_threads()) > 1:
                _earlier.append((set_threads, count))
                set_threads(1)
    try:
        yield
    finally:
        with _lock:
            _runs -= 1
            while _earlier and not _runs:
                set_threads, count = _earlier.pop()
                set_threads(count)


def thread_controls() -> list[tuple[Any, Any]]:
    """The setter and getter of the number of threads, for each BLAS that numpy and scipy use."""
    loaded = sum(name in sys.modules for name in _LINKED_TO_BLAS)
    # On Linux, threadpoolctl starts a process from inside QGIS, and a module shows its libraries.
    if sys.platform != "linux" and (found := _by_threadpoolctl(loaded)):
        return found
    paths = []
    for name in filter(sys.modules.__contains__, _LINKED_TO_BLAS):
        module = Path(str(sys.modules[name].__file__))
        # Windows does not look through a module for its libraries, which lie beside the package.
        paths += [module, *module.parents[1].with_suffix(".libs").glob("*openblas*.dll")]
    return [
        (getattr(library, setter), getattr(library, getter))
        for library in (ctypes.CDLL(str(path)) for path in paths)
        for setter, getter in _FUNCTIONS
        if hasattr(library, setter)
    ]


@lru_cache(maxsize=1)
def _by_threadpoolctl(loaded_modules: int) -> list[tuple[Any, Any]]:
    """The controls that threadpoolctl finds. That is slow, so it is cached by `loaded_modules`."""
    try:
        from threadpoolctl import ThreadpoolController  # since its version 3
    except ImportError:
        return []
    libraries = ThreadpoolController().select(user_api="blas").lib_controllers
    return [(each.set_num_threads, each.get_num_threads) for each in libraries]
