"""Draws a stratified random sample of a class map, to be labelled and used as reference."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..assessment.sampling_design import allocate, draw_pixels
from ..geometry.ground_area import SQUARE_METRES_PER_HECTARE
from ..inputs import FilePath, Raster, as_raster, sources_of
from ..labels.fields import STRATUM_FIELDS
from ..legend import MapClass
from ..mapping.class_map import Census, ClassMap
from ..output.publishing import Outputs
from ..output.table_file import TableFile
from ..runtime.feedback import Feedback
from ..runtime.running import running
from ..runtime.translation import tr
from ..settings import DEFAULT_SEED, check_settings
from ..table import Table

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
    """Draws `count` points, and at least `minimum_per_class` in each class of `class_map`.

    The table's points come in random order, each with its stratum and that stratum's area.
    `output` is a file to write it to, and `show_map_class` adds what the map says there.

    Example:
        draw_reference_sample("map.tif", 300, minimum_per_class=30, output="reference.gpkg")
    """
    check_settings(reference_count=count, minimum_per_class=minimum_per_class, seed=seed)
    rng = np.random.default_rng(seed)
    with running(feedback) as progress, Outputs(sources_of(class_map), progress) as outputs:
        points_file = TableFile(outputs, output)
        counting, drawing = progress.split(1, 1)
        source = ClassMap(as_raster(class_map), shown_legend)
        census = source.census(counting).merged()
        quotas = allocate(census.areas, census.pixels, count, minimum_per_class)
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
        drawn = draw_pixels(source, census, quotas, rng, drawing)
        rows, columns, classes = drawn[:, rng.permutation(drawn.shape[1])]
        points = source.grid.centres(rows, columns)
        table = replace(_table(census, classes, show_map_class), points=points, crs=source.grid.crs)
        points_file.write(table)
    return table


def _table(census: Census, classes: np.ndarray, show_map_class: bool) -> Table:
    # Strata are numbered by size, so that the numbers do not give the mapped class away.
    ranks = np.argsort(np.argsort(-census.areas, kind="stable")) + 1
    hectares = census.areas / SQUARE_METRES_PER_HECTARE
    fields: dict[str, type] = {"point": int, "reference": str}
    if show_map_class:
        fields |= {"map_code": int, "map_class": str}
    rows = []
    for number, position in enumerate(classes, 1):
        mapped = census.legend[position]
        shown = (mapped.code, mapped.name) if show_map_class else ()
        rows.append((number, None, *shown, int(ranks[position]), float(hectares[position])))
    fields |= dict(zip(STRATUM_FIELDS, (int, float)))
    # Clusters are not what is on the ground, so they are not offered as answers.
    choices = {} if census.legend.clusters else {each.name: each.name for each in census.legend}
    return Table(fields, rows, to_fill_in="reference", choices=choices)
