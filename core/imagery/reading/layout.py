"""The grid on which a band table's rows are mosaicked and stacked."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...geometry.crs import crs_name
from ...geometry.grid import Grid, Window, footprint, outline, overlaps, pixel_area
from ...runtime.errors import ImageError
from ...runtime.translation import tr
from ..table.band_table import BandSource, grouped
from .readers import Readers

# Even an empty part of a map takes time and room.
MAX_MOSAIC_PIXELS = 200_000**2
# Pixels that differ by less than this in area are of one size.
_SAME_SIZE = 0.98
# Where half of the bands are missing, so many can still give a map.
_SEVERAL_BANDS = 3


def common_grid(rows: Sequence[BandSource], readers: Readers) -> Grid:
    """The finest row's grid, over the ground that most bands cover on any date.

    So a date that covers a part leaves a gap, and a country's elevation model adds no ground.
    """
    grids = [readers.grid(row) for row in rows]
    areas = {grid: pixel_area(grid, grids[0]) for grid in dict.fromkeys(grids)}
    finest = grids[0]
    for grid, area in areas.items():
        if area < _SAME_SIZE * areas[finest]:
            finest = grid
    by_name = grouped(zip(rows, grids), lambda pair: pair[0].key[1]).values()
    band_grids = [{grid for _, grid in pairs} for pairs in by_name]
    fine = {grid for grid, area in areas.items() if _SAME_SIZE * area <= areas[finest]}
    reach = set().union(*(own for own in band_grids if own & fine))
    whole = finest.cropped(Window.enclosing(outline(grid, finest) for grid in reach))
    boxes = {grid: footprint(grid, whole) for grid in areas}
    band_boxes = [Window.enclosing(boxes[grid] for grid in own) for own in band_grids]
    window = _covered_by_most(band_boxes)
    if not all(box.intersection(window).size for box in boxes.values()):
        problem = tr(
            "The rasters do not overlap, and are not tiles or sites with the same bands: "
            "{layers}. Choose rasters that belong together, and check each one's CRS."
        )
        raise ImageError(problem.format(layers=_listed(rows, grids)))
    if window.size > max(MAX_MOSAIC_PIXELS, *(box.size for box in boxes.values())):
        problem = tr(
            "The rasters lie too far apart for one map, which would have {columns:,} × {rows:,} "
            "pixels: {layers}. Check each one's CRS. If it is right, save a model at one site, "
            "and apply it to the others."
        )
        layers = _listed(rows, grids)
        raise ImageError(problem.format(columns=window.columns, rows=window.rows, layers=layers))
    grid = whole.cropped(window)
    crs = grid.crs or next((each.crs for each in grids if each.crs), "")
    return Grid(grid.geotransform, grid.rows, grid.columns, crs)


def shared_grid(dates: Sequence[tuple[str, Grid]]) -> Grid:
    """From two titles and grids, the finer grid, where it overlaps the other."""
    (_, first), (_, second) = dates
    finer, coarser = (second, first) if pixel_area(second, first) < _SAME_SIZE else (first, second)
    shared = footprint(coarser, finer)
    if not shared.size:
        named = (f"“{title}” ({crs_name(grid.crs)})" for title, grid in dates)
        problem = tr(
            "{} and {} do not overlap. Choose two dates of one place, and check their CRSs."
        )
        raise ImageError(problem.format(*named))
    return replace(finer.cropped(shared), crs=finer.crs or coarser.crs)


def sites_in(whole: Window, footprints: Sequence[Window]) -> list[Window]:
    """The parts of a mostly empty grid that hold data, or else the `whole` of it."""
    boxes = sorted(dict.fromkeys(footprints), key=lambda box: -box.size)
    is_covered = np.tril(overlaps(boxes, boxes), -1).max(axis=1) > 0.5
    sites = [box for box, covered in zip(boxes, is_covered) if not covered]
    return sites if sum(site.size for site in sites) < whole.size / 3 else [whole]


def _covered_by_most(boxes: Sequence[Window]) -> Window:
    half = len(boxes) / 2
    needed = int(np.ceil(half)) if half >= _SEVERAL_BANDS else int(half) + 1
    sides = np.array([box.box for box in boxes])
    left, top = np.sort(sides[:, :2], axis=0)[needed - 1].tolist()
    right, bottom = np.sort(sides[:, :2] + sides[:, 2:], axis=0)[-needed].tolist()
    return Window(top, left, max(bottom - top, 0), max(right - left, 0))


def _listed(rows: Sequence[BandSource], grids: Sequence[Grid]) -> str:
    firsts = dict(zip(grids[::-1], rows[::-1]))
    shown = list(dict.fromkeys(grids))[:12]
    return ", ".join(f"“{firsts[grid].raster.title}” ({crs_name(grid.crs)})" for grid in shown)
