"""Which days to take, judged by what their quality bands show inside the site."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from osgeo import gdal

from ..imagery.products import layer
from ..imagery.products.stac import Item
from ..imagery.table import quality
from ..runtime.gdal_closing import closing
from .site import Site
from .store import Store, grid_of

# A day with less clear ground is taken only for ground that no other day shows.
_LEAST_CLEAR = 0.3
_LEAST_NEW = 0.01
_NEW_GROUND_WEIGHT = 4

_SCHEMES = {
    layer.SCL: quality.SCL,
    layer.QA_PIXEL: quality.QA_PIXEL,
    layer.FMASK: quality.HLS_FMASK,
}


@dataclass(frozen=True, eq=False)
class Day:
    """The `items` that together cover the site on a `date`, and which of its probes are `clear`."""

    date: datetime.date
    items: tuple[Item, ...]
    clear: np.ndarray


def day_of(items: Sequence[Item], site: Site, store: Store) -> Day | None:
    """The day made of one date's items that add ground, best first. None if none has data."""
    stored = [each for each in items if store.path(each, each.assets[0]).exists()]
    seen = {each: _probed(each, store.path(each, each.assets[0]), site) for each in stored}
    # A tile that covers the whole site spares its neighbours. Of equals, the newest is best.
    ranks = {
        each: (has_data.mean().round(2), is_clear.mean().round(1), each.version)
        for each, (has_data, is_clear) in seen.items()
    }
    stored.sort(key=lambda each: ranks[each], reverse=True)
    kept: list[Item] = []
    covered = clear = np.zeros(1, bool)
    for item in stored:
        has_data, is_clear = seen[item]
        if (has_data & ~covered).any():
            kept.append(item)
            covered = covered | has_data
            clear = clear | is_clear
    return Day(kept[0].date, tuple(kept), clear) if kept else None


def choose_days(days: Sequence[Day], most: int) -> list[Day]:
    """Greedily picks up to `most` days that show new ground, are clear, and lie far apart."""
    left = sorted(days, key=lambda day: day.date)
    spacing = max((left[-1].date - left[0].date).days / most, 1) if left else 1
    chosen: list[Day] = []
    shown = np.zeros(1, bool)

    def worth(day: Day) -> float:
        new = float((day.clear & ~shown).mean())
        clear = float(day.clear.mean())
        gap = min((abs((day.date - each.date).days) for each in chosen), default=spacing)
        if clear < _LEAST_CLEAR and new < _LEAST_NEW:
            return 0
        return _NEW_GROUND_WEIGHT * new + clear * min(gap / spacing, 1)

    while left and len(chosen) < most:
        best = max(left, key=worth)
        if not worth(best):
            break
        left.remove(best)
        chosen.append(best)
        shown = shown | best.clear
    return sorted(chosen, key=lambda day: day.date)


def _probed(item: Item, path: Path, site: Site) -> tuple[np.ndarray, np.ndarray]:
    """Which of the site's probes have data in the item's first asset, and which are clear."""
    with closing(gdal.Open(str(path))) as dataset:
        grid = grid_of(dataset)
        nodata = dataset.GetRasterBand(1).GetNoDataValue()
        pixels = np.floor(np.nan_to_num(site.probes_on(grid), nan=-1)).astype(int)
        inside = ((pixels >= 0) & (pixels < (grid.columns, grid.rows))).all(axis=1)
        values = np.full(len(pixels), np.nan)
        values[inside] = dataset.ReadAsArray()[pixels[inside, 1], pixels[inside, 0]]
    if item.quality is None:
        has_data = ~np.isnan(values) & (values != nodata)
        return has_data, has_data
    scheme = _SCHEMES[item.quality.identity.layer.mask]
    return inside & (values != scheme.fill), ~scheme.hides(values)
