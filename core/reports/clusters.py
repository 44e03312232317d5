"""The parts of a report that show how BKM-SVM found its samples."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..learning.confident_regions import ConfidentRegion
from ..learning.svm import EXPONENTS, ParameterSearch
from ..legend import Legend
from ..runtime.translation import tr
from .charts import color_key, draw_classes, embed, new_chart
from .page import paragraphs, section

_GAP = 2


def clusters_section(
    legend: Legend,
    cluster_maps: Sequence[np.ndarray],
    regions: Sequence[tuple[ConfidentRegion, np.ndarray]],
    notes: Sequence[str],
) -> str:
    mosaic, corners = _side_by_side(cluster_maps)
    figure, (plain, marked) = new_chart(2, height=4.6)
    draw_classes(plain, mosaic + 1, legend)
    draw_classes(marked, mosaic + 1, legend, alpha=90)
    for region, taken in regions:
        _draw_region(marked, region, taken, corners[region.map_index], legend[region.cluster].color)
    marked.set(xlim=plain.get_xlim(), ylim=plain.get_ylim(), title=tr("Confident regions"))
    plain.set(title=tr("Clusters"))
    captions = [
        tr("Each ellipse is a patch's reduced ellipse, and each dot a pixel taken from it.")
    ]
    if len(cluster_maps) > 1:
        captions.append(tr("The squares are the windows sampled from across the image."))
    title = tr("Clusters and confident regions")
    return section(title, embed(figure, title), color_key(legend), paragraphs([*captions, *notes]))


def parameters_section(search: ParameterSearch, note: str) -> str:
    title = tr("SVM parameter grid")
    if not search.folds:
        return section(title, paragraphs([note]))
    figure, (axes,) = new_chart(height=3.6)
    edges = [EXPONENTS[0] - 0.5, EXPONENTS[-1] + 0.5]
    image = axes.imshow(100 * search.agreement, origin="lower", extent=edges * 2)
    axes.plot(np.log2(search.gamma), np.log2(search.c), "*", color="#a01", markersize=12)
    axes.set(xlabel="log₂ gamma", ylabel="log₂ C", xticks=EXPONENTS, yticks=EXPONENTS)
    figure.colorbar(image, label=tr("Agreement with the clusters (%)"))
    caption = tr("The star is the pair chosen. Blank pairs were not tried.")
    return section(title, embed(figure, title), paragraphs([caption, note]))


def _side_by_side(maps: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """One array that holds all the maps, and each one's (row, column) corner in it."""
    across = int(np.ceil(np.sqrt(len(maps))))
    cell = np.max([each.shape for each in maps], axis=0) + _GAP
    corners = np.column_stack(np.divmod(np.arange(len(maps)), across)) * cell
    mosaic = np.full(corners.max(axis=0) + cell - _GAP, -1)
    for each, (row, column) in zip(maps, corners):
        mosaic[row : row + each.shape[0], column : column + each.shape[1]] = each
    return mosaic, corners


def _draw_region(
    axes: Any, region: ConfidentRegion, taken: np.ndarray, corner: np.ndarray, color: str
) -> None:
    angles = np.linspace(0, 2 * np.pi, 48)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    outline = circle @ np.linalg.cholesky(region.ellipse).T + region.centroid + corner
    axes.plot(outline[:, 1], outline[:, 0], color="#222", linewidth=0.6)
    rows, columns = (taken + corner).T
    axes.scatter(columns, rows, s=9, color=color, edgecolors="#222", linewidths=0.4, zorder=3)
