"""Draws a stratified random sample of a class map, to be labelled and used as reference."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..inputs import FilePath, Raster, as_raster, sources_of
from ..learning.arrays import apportion, places_in_group
from ..legend import MapClass
from ..maps.class_map import ClassMap
from ..output.publishing import Outputs
from ..output.table import Table
from ..output.table_file import TableFile
from ..runtime.feedback import Feedback, Progress
from ..runtime.running import running
from ..runtime.translation import tr
from ..settings import DEFAULT_SEED, check_settings

DEFAULT_COUNT = 300
DEFAULT_MINIMUM = 20


def draw_reference_sample(
    class_map: Raster | FilePath,
    count: int = DEFAULT_COUNT,
    minimum_per_class: int = DEFAULT_MINIMUM,
    *,
    output: FilePath | None = None,
    seed: int = DEFAULT_SEED,
    show_map_class: bool = False,
    shown_legend: Sequence[MapClass] = (),
    feedback: Feedback | None = None,
) -> Table:
    """The points come in random order, so that their order does not give their class away."""
    check_settings(reference_count=count, minimum_per_class=minimum_per_class, seed=seed)
    rng = np.random.default_rng(seed)
    with running(feedback) as progress, Outputs(sources_of(class_map), progress) as outputs:
        points_file = TableFile(outputs, output)
        counting, drawing = progress.split(1, 1)
        source = ClassMap(as_raster(class_map), shown_legend)
        census = source.census(counting)
        quotas = _allocate(census.areas, census.pixels, count, minimum_per_class)
        for each, quota, pixels in zip(census.legend, quotas, census.pixels):
            if pixels:
                progress.info(tr("{name}: {count} point(s)").format(name=each.name, count=quota))
        if quotas.sum() != count:
            progress.warn(
                tr(
                    "Drew {drawn} points in place of {count}, to give each class its minimum "
                    "without taking a pixel twice."
                ).format(drawn=quotas.sum(), count=count)
            )
        drawn = _draw(source, np.array(census.legend.codes), quotas, rng, drawing)
        rows, columns, classes = drawn[:, rng.permutation(drawn.shape[1])]
        fields: dict[str, type] = {"point": int, "reference": str}
        fields |= {"map_code": int, "map_class": str} if show_map_class else {}
        records = [
            (number, None, census.legend[position].code, census.legend[position].name)[
                : len(fields)
            ]
            for number, position in enumerate(classes, 1)
        ]
        table = Table(fields, records, source.grid.centres(rows, columns), source.grid.crs)
        points_file.write(table)
    return table


def _allocate(areas: np.ndarray, pixels: np.ndarray, count: int, minimum: int) -> np.ndarray:
    """By area, above the minimum. What a class has no pixels for goes to the others."""
    quotas, full = pixels.copy(), pixels == 0
    while not full.all():
        quotas[~full] = apportion(areas[~full], max(count - quotas[full].sum(), 0), minimum)
        if (quotas <= pixels).all():
            break
        full |= quotas > pixels
        quotas = np.minimum(quotas, pixels)
    return quotas


def _draw(
    source: ClassMap,
    codes: np.ndarray,
    quotas: np.ndarray,
    rng: np.random.Generator,
    progress: Progress,
) -> np.ndarray:
    """(3, points): row, column and class. The least keys win; larger pixels get smaller keys."""
    keys, drawn = np.empty(0), np.empty((3, 0), int)
    to_beat = np.where(quotas > 0, np.inf, 0)
    for window, values in source.chunks(progress):
        new_keys = (rng.standard_exponential(window.shape) / source.ground_area.of(window)).ravel()
        places = np.flatnonzero(~np.isnan(values))
        classes = np.searchsorted(codes, values.ravel()[places])
        promising = new_keys[places] < to_beat[classes]
        places, classes = places[promising], classes[promising]
        rows, columns = np.divmod(places, window.columns)
        keys = np.append(keys, new_keys[places])
        drawn = np.hstack([drawn, [rows + window.row, columns + window.column, classes]])
        order = np.argsort(keys)
        ranks, limits = places_in_group(drawn[2, order]), quotas[drawn[2, order]]
        last = order[ranks == limits - 1]
        to_beat[drawn[2, last]] = keys[last]
        keys, drawn = keys[order[ranks < limits]], drawn[:, order[ranks < limits]]
    return drawn
