"""AlphaEarth's satellite embeddings. Their files have arbitrary names, but their bands do not."""

from __future__ import annotations

from collections.abc import Sequence

from ..table.band_table import EMBEDDING
from .product import Product

_AXES = {f"A{number:02}" for number in range(64)}
_FEWEST_AXES = 8


def _are_axes(descriptions: Sequence[str]) -> bool:
    # Any other sensor's numbered bands would start from 1.
    return len(descriptions) >= _FEWEST_AXES and {"A00"} <= set(descriptions) <= _AXES


ALPHAEARTH = Product("AlphaEarth", signature=_are_axes, kind=EMBEDDING)
