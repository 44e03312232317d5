"""Finds the pixels that most surely belong to their cluster, in image space (Bian et al. 2011)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...labels.grouping import apportion
from ...runtime.arrays import Advance, ignore_progress

# Lets a small cluster, such as water, hold its own in the SVM.
LEAST_SAMPLES_PER_CLUSTER = 10
# The variance of a point spread evenly over one pixel; gives a line of pixels its width.
_PIXEL_VARIANCE = 1 / 12
# As shares of a patch's farthest confident pixel: where its centre ends, and its edge starts.
_CENTRE_RADIUS = 0.4
_EDGE_RADIUS = 0.7


@dataclass(frozen=True)
class ConfidentRegion:
    """A connected patch of one cluster. Positions are (row, column) in its cluster map."""

    cluster: int
    map_index: int
    area: int
    solidity: float  # area over that of the convex hull
    centroid: np.ndarray  # (2,)
    ellipse: np.ndarray  # (2, 2) E, where the reduced ellipse is d' inv(E) d <= 1
    pixels: np.ndarray  # (n, 2), in the order in which to take them


def confident_samples(
    cluster_maps: Sequence[np.ndarray],
    clusters: Sequence[int],
    count: int,
    ellipse_scale: float,
    seed: int = 0,
    advance: Advance = ignore_progress,
) -> list[tuple[ConfidentRegion, np.ndarray]]:
    """Regions of `clusters`, each with the (n, 2) pixels taken from it.

    Clusters share `count` by area. Within a cluster the regions take turns, so that the
    samples come from all over the scene.
    """
    rng = np.random.default_rng(seed)
    areas = np.array([sum((map_ == each).sum() for map_ in cluster_maps) for each in clusters])
    present = np.asarray(clusters)[areas > 0]
    if not len(present):
        return []
    minimum = max(min(LEAST_SAMPLES_PER_CLUSTER, count // len(present) // 2), 1)
    taken = []
    quotas = apportion(areas[areas > 0], count, minimum)
    for done, (each, quota) in enumerate(zip(present, quotas)):
        regions = _best_regions(cluster_maps, int(each), quota, ellipse_scale, rng)
        # Two samples a turn: one near the centre and one near the ellipse's edge.
        turns = sorted(
            (place // 2, rank, place)
            for rank, region in enumerate(regions)
            for place in range(min(len(region.pixels), quota))
        )
        shares = np.bincount([rank for _, rank, _ in turns[:quota]])
        taken += [(region, region.pixels[:n]) for region, n in zip(regions, shares) if n]
        advance((done + 1) / len(present))
    return taken


def _best_regions(
    cluster_maps: Sequence[np.ndarray],
    cluster: int,
    count: int,
    scale: float,
    rng: np.random.Generator,
) -> list[ConfidentRegion]:
    """The largest patches, with the compact ones first."""
    from scipy import ndimage

    patches = []
    for map_index, cluster_map in enumerate(cluster_maps):
        numbers, _ = ndimage.label(cluster_map == cluster, np.ones((3, 3)))
        areas = np.bincount(numbers.ravel())[1:]
        boxes = ndimage.find_objects(numbers)
        for patch in np.argsort(-areas, kind="stable")[:count]:
            patches.append((areas[patch], map_index, numbers, patch + 1, boxes[patch]))
    patches.sort(key=lambda patch: -patch[0])
    regions = []
    for _, map_index, numbers, number, box in patches[:count]:
        mask = numbers[box] == number
        origin = box[0].start, box[1].start
        regions.append(describe_patch(mask, origin, cluster, map_index, scale, rng))
    return sorted(regions, key=lambda region: -region.area * region.solidity)


def describe_patch(
    patch: np.ndarray,
    origin: tuple[int, int],
    cluster: int,
    map_index: int,
    ellipse_scale: float,
    rng: np.random.Generator,
) -> ConfidentRegion:
    """Measures a `patch`, and orders its confident pixels. Its holes are never sampled."""
    from scipy import ndimage
    from scipy.spatial import ConvexHull

    positions = np.argwhere(patch)
    centroid = positions.mean(axis=0)
    offsets = positions - centroid
    # The ellipse with the patch's second moments has semi-axes of two standard deviations.
    moments = offsets.T @ offsets / len(offsets) + _PIXEL_VARIANCE * np.eye(2)
    ellipse = moments * (2 * ellipse_scale) ** 2
    radii = np.sqrt(np.einsum("ij,ij->i", offsets @ np.linalg.inv(ellipse), offsets))

    interior = ndimage.binary_erosion(patch)[patch]
    outline = positions[~interior, None] + np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    solidity = len(positions) / ConvexHull(outline.reshape(-1, 2)).volume

    # A road has no interior, and a river's bend may miss its own ellipse.
    choices = ((radii <= 1) & interior, radii <= 1, radii <= np.quantile(radii, 0.25))
    is_confident = next(mask for mask in choices if mask.any())
    confident = rng.permutation(np.flatnonzero(is_confident))
    relative = radii[confident] / max(radii[confident].max(), 1e-9)
    zones = np.digitize(relative, [_CENTRE_RADIUS, _EDGE_RADIUS])
    # The centre (zone 0) and the edge (zone 2) take turns, and the pixels between them come last.
    turns = np.full(len(confident), np.inf)
    for zone, start in ((0, 0.0), (2, 0.5)):
        turns[zones == zone] = start + np.arange((zones == zone).sum())
    pixels = positions[confident[np.argsort(turns, kind="stable")]] + origin
    return ConfidentRegion(
        cluster, map_index, len(positions), solidity, centroid + origin, ellipse, pixels
    )
