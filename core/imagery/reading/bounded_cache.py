"""Keeps what was used last, within a budget of bytes."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class BoundedCache(Generic[Value]):
    """Forgets the least recently used values once they take more than `budget` bytes."""

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._used = 0
        self._entries: dict[Hashable, tuple[Value, int]] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def get(self, key: Hashable) -> Value | None:
        """The value of `key`, or None if it is not kept."""
        if key not in self._entries:
            return None
        self._entries[key] = self._entries.pop(key)
        return self._entries[key][0]

    def put(self, key: Hashable, value: Value, size: int) -> None:
        """Keeps `value`, which takes `size` bytes, under a new `key`."""
        self._entries[key] = (value, size)
        self._used = self._used + size
        while self._used > self._budget:
            self._used -= self._entries.pop(next(iter(self._entries)))[1]
