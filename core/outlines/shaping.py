"""Turns traced patches into their final polygons, none of which is under the minimum area."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from osgeo import ogr

from ..geometry.grid import Grid
from ..geometry.ground_area import GroundArea
from ..runtime.feedback import Progress
from .rings import Rings
from .smoothing import are_among, corner_keys, smoothed
from .spools import Spool
from .tracing import Traced

# A patch that smoothing would leave less than this share of its area keeps its pixels' corners.
_LEAST_KEPT = 0.85
# The most area that smoothing can take for each edge of a pixel, in pixels.
_MOST_LOSS = 0.5


@dataclass(frozen=True)
class Shaped:
    """The `polygons` as WKB on the map, with their traced `numbers` and `areas` on the ground."""

    polygons: Spool
    numbers: np.ndarray
    areas: np.ndarray


def shape(
    traced: Traced, grid: Grid, ground: GroundArea, minimum: float, progress: Progress
) -> Shaped:
    """Smooths the patches and places them on the map, except those traced under `minimum` m²."""
    guarding, smoothing = progress.split(1, 1)
    nodes = _with_small_patches_fixed(traced, ground, minimum, guarding)
    polygons = Spool()
    numbers = [np.empty(0, int)]
    areas = [np.empty(0)]
    for done, batch in enumerate(traced.batches):
        smoothing.advance(done / len(traced.batches))
        pixel_areas = _pixel_areas(batch, ground)
        is_kept = batch.areas() * pixel_areas >= minimum
        if is_kept.any():
            rings = smoothed(batch.only(is_kept), nodes)
            numbers.append(rings.numbers)
            areas.append(rings.areas() * pixel_areas[is_kept])
            for wkb in _on_the_map(rings, grid):
                polygons.append(wkb)
    return Shaped(polygons, np.concatenate(numbers), np.concatenate(areas))


def _with_small_patches_fixed(
    traced: Traced, ground: GroundArea, minimum: float, progress: Progress
) -> np.ndarray:
    """The nodes, plus the corners of the patches that smoothing would shrink too much.

    Fixing a patch changes its neighbours, so those are then checked again.
    """
    nodes = traced.nodes
    new_nodes = None
    while new_nodes is None or len(new_nodes):
        found = [nodes[:0]]
        for done, batch in enumerate(traced.batches):
            progress.advance(done / len(traced.batches) if new_nodes is None else 1)
            areas = batch.areas()
            least = np.maximum(_LEAST_KEPT * areas, minimum / _pixel_areas(batch, ground))
            perimeters = batch.summed(np.abs(batch.sides).sum(axis=1))
            is_at_risk = areas - _MOST_LOSS * perimeters < least
            if new_nodes is not None:
                # A border's turns are vertices of the patches on both its sides.
                is_new_node = are_among(corner_keys(batch.vertices), new_nodes)
                is_at_risk &= batch.summed(is_new_node.astype(int)) > 0
            if is_at_risk.any():
                at_risk = batch.only(is_at_risk)
                is_too_small = smoothed(at_risk, nodes).areas() <= least[is_at_risk]
                found.append(corner_keys(at_risk.only(is_too_small).vertices))
        new_nodes = np.unique(np.concatenate(found))
        new_nodes = new_nodes[~are_among(new_nodes, nodes)]
        nodes = np.insert(nodes, np.searchsorted(nodes, new_nodes), new_nodes)
    return nodes


def _pixel_areas(batch: Rings, ground: GroundArea) -> np.ndarray:
    """(polygons,): the ground area of a pixel in the middle of each polygon."""
    middles = batch.summed(batch.vertices) / batch.summed(np.ones(len(batch.vertices)))[:, None]
    return ground.at(middles[:, 1] - 0.5, middles[:, 0] - 0.5)


def _on_the_map(rings: Rings, grid: Grid) -> Iterator[bytes]:
    # Not a product of matrices, which may round one vertex differently in two polygons.
    across, down = grid.axes
    placed = rings.vertices[:, :1] * across + rings.vertices[:, 1:] * down + grid.geotransform[::3]
    for wkb, touches_itself in zip(
        replace(rings, vertices=placed).to_wkb(), _touch_themselves(rings)
    ):
        # Older GDAL lets one ring go round a hole too, which GEOS makes two rings of.
        if touches_itself:
            yield bytes(ogr.CreateGeometryFromWkb(wkb).Buffer(0).ExportToWkb())
        else:
            yield wkb


def _touch_themselves(rings: Rings) -> np.ndarray:
    """(polygons,): which have a ring that passes one corner twice."""
    corners = np.flatnonzero((rings.vertices % 1 == 0).all(axis=1))
    ring_of = np.repeat(np.arange(len(rings.sizes)), rings.sizes)[corners]
    keys = corner_keys(rings.vertices[corners])
    order = np.lexsort([keys, ring_of])
    is_repeat = (np.diff(keys[order]) == 0) & (np.diff(ring_of[order]) == 0)
    return np.isin(rings.numbers, rings.polygons[ring_of[order][1:][is_repeat]])
