"""From a model's classes to the codes that a map stores."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np


def class_storage(codes: Sequence[int]) -> tuple[type, int]:
    """The narrowest type for the codes, and a nodata value that none of them uses."""
    for dtype in (np.uint8, np.uint16, np.int16):
        limits = np.iinfo(dtype)
        if limits.min <= min(codes) and max(codes) <= limits.max:
            spare = (0, *range(limits.max, limits.max - len(codes), -1))
            return dtype, next(value for value in spare if value not in codes)
    return np.int32, np.iinfo(np.int32).max


def code_table(codes: Sequence[int], all_codes: Sequence[int] = ()) -> np.ndarray:
    """What to store for each of a prediction's 256 values: the class's code, or else nodata.

    `all_codes` are the map's, where edits add some.
    """
    dtype, nodata = class_storage(all_codes or codes)
    return np.array([*codes, *[nodata] * (256 - len(codes))], dtype)
