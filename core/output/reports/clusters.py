"""The parts of a report that show how BKM-SVM found its samples."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...legend import cluster_legend
from ...methods.bkm_svm.cluster_svm import ClusterSvm
from ...methods.bkm_svm.confident_regions import ConfidentRegion
from ...methods.svm_learner import EXPONENTS, ParameterSearch
from ...runtime.translation import tr
from .charts import class_picture, color_key, side_by_side
from .page import Html, paragraphs, percent, section, table

_GAP = 2


def clusters_section(method: ClusterSvm) -> str:
    """The clusters in the sampled windows, beside the regions and pixels that were taken."""
    cluster_maps = method.cluster_maps_
    regions = method.regions_
    legend = cluster_legend(len(method.cluster_classes_))
    mosaic, corners = _side_by_side(cluster_maps)
    overlay = "".join(
        _region(region, taken, corners[region.map_index], legend[region.cluster].color, len(mosaic))
        for region, taken in regions
    )
    pictures = side_by_side(
        class_picture(mosaic + 1, legend, tr("Clusters")),
        class_picture(mosaic + 1, legend, tr("Confident regions"), 90, overlay),
    )
    captions = [
        tr("Each ellipse is a patch's reduced ellipse, and each dot a pixel taken from it.")
    ]
    if len(cluster_maps) > 1:
        captions.append(tr("The squares are the windows sampled from across the image."))
    title = tr("Clusters and confident regions")
    return section(title, pictures, color_key(legend), paragraphs(captions))


def parameters_section(search: ParameterSearch) -> str:
    """The grid of C and gamma, or nothing if the samples were too few to search it."""
    title = tr("SVM parameter grid")
    if not search.folds:
        return ""
    tried = np.isfinite(search.agreement)
    columns = np.flatnonzero(tried.any(axis=0)).tolist()

    def cell(row: int, column: int) -> Html:
        text = percent(search.agreement[row, column])
        is_chosen = (2.0 ** EXPONENTS[row], 2.0 ** EXPONENTS[column]) == (search.c, search.gamma)
        return Html(f"<b>{text}</b>" if is_chosen else text)

    header = ["C \\ gamma", *(f"{2.0 ** EXPONENTS[column]:g}" for column in columns)]
    rows = [
        [f"{2.0 ** EXPONENTS[row]:g}", *(cell(row, column) for column in columns)]
        for row in np.flatnonzero(tried.any(axis=1)).tolist()
    ]
    caption = tr("Agreement with the clusters for each pair tried. The one chosen is bold.")
    return section(title, table(header, rows), paragraphs([caption]))


def _side_by_side(maps: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """One array that holds all the maps, and each one's (row, column) corner in it."""
    across = int(np.ceil(np.sqrt(len(maps))))
    cell = np.max([each.shape for each in maps], axis=0) + _GAP
    corners = np.column_stack(np.divmod(np.arange(len(maps)), across)) * cell
    mosaic = np.full(corners.max(axis=0) + cell - _GAP, -1)
    for each, (row, column) in zip(maps, corners):
        mosaic[row : row + each.shape[0], column : column + each.shape[1]] = each
    return mosaic, corners


def _region(
    region: ConfidentRegion, taken: np.ndarray, corner: np.ndarray, color: str, size: int
) -> str:
    angles = np.linspace(0, 2 * np.pi, 32)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    outline = circle @ np.linalg.cholesky(region.ellipse).T + region.centroid + corner + 0.5
    points = " ".join(f"{column:.1f},{row:.1f}" for row, column in outline)
    dots = "".join(
        f'<circle cx="{column}" cy="{row}" r="{size / 160:.2f}" fill="{color}"/>'
        for row, column in (taken + corner + 0.5).tolist()
    )
    pen = f'stroke="#222" stroke-width="{size / 600:.2f}"'
    return f'<g {pen}><polygon points="{points}" fill="none"/>{dots}</g>'
