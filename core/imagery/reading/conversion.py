"""Brings radar and embeddings into the units in which they are learned from."""

from __future__ import annotations

import numpy as np

from ..table.band_table import AMPLITUDE, POWER, QUANTISED

# Far below any sensor's noise. Taking that noise off can leave a power of 0 or less.
_LEAST_POWER = 1e-5
# The stored number that stands for 1 in a quantised embedding.
_QUANTISED_ONE = 127.5


def convert(values: np.ndarray, unit: str) -> None:
    """Converts one band in place: radar to decibels, and a quantised embedding to its values."""
    if unit in (POWER, AMPLITUDE):
        power = np.square(values) if unit == AMPLITUDE else values
        values[:] = 10 * np.log10(np.maximum(power, _LEAST_POWER))
    elif unit == QUANTISED:
        values[:] = np.sign(values) * np.square(values / _QUANTISED_ONE)
