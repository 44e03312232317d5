"""Turns a class map into polygons that a client can use."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Callable

import numpy as np

from ..geometry.grid import Window, footprint
from ..imagery.reading.reader import RasterReader
from ..inputs import FilePath, Raster, as_raster, sources_of
from ..labels.class_values import class_named
from ..legend import Legend, MapClass, name_key
from ..mapping.class_map import ClassMap
from ..outlines.means import patch_means
from ..outlines.shaping import shape
from ..outlines.tracing import trace
from ..output.publishing import Outputs
from ..output.table_file import POLYGON_SUFFIXES, TableFile
from ..runtime.dependencies import require
from ..runtime.errors import ImageError, SettingError
from ..runtime.feedback import Feedback, Progress
from ..runtime.running import running
from ..runtime.translation import tr
from ..settings import check_settings, check_type
from ..table import Table

_FIELDS = {"code": int, "name": str, "area_m2": float, "confidence": float}


@dataclass(frozen=True)
class ClassPolygons:
    """The result of `make_polygons`: a `table` with a row for each polygon, and their `legend`."""

    table: Table
    legend: Legend


def make_polygons(
    class_map: Raster | FilePath,
    output: FilePath | None = None,
    *,
    confidence: Raster | FilePath | None = None,
    classes: Sequence[str | int] = (),
    minimum_area: float = 0,
    shown_legend: Sequence[MapClass] = (),
    feedback: Feedback | None = None,
) -> ClassPolygons:
    """Valid polygons with smooth borders, which neighbours share with no gap or overlap.

    Args:
        output: a vector file to write.
        confidence: a raster whose mean each polygon gets.
        classes: names or codes. By default, all.
        minimum_area: in square metres. A smaller patch joins its largest neighbour.
        shown_legend: overrules the legend in the map's file.

    Example:
        make_polygons("map.tif", "houses.gpkg", classes=["building"], minimum_area=20)
    """
    check_settings(minimum_area=minimum_area)
    check_type("classes", classes, list, tuple)
    require("scipy")
    with (
        running(feedback) as progress,
        Outputs(sources_of(class_map, confidence), progress) as outputs,
    ):
        file = TableFile(outputs, output, POLYGON_SUFFIXES)
        counting, tracing, shaping, averaging, _ = progress.split(
            1, 8, 6, 2 if confidence else 0, 3
        )
        source = ClassMap(as_raster(class_map), shown_legend)
        grid = source.grid
        ground = source.ground_area
        if minimum_area and not ground.known:
            problem = tr(
                "“{map}” has no CRS, and so no square metres. Assign one, or set MINIMUM_AREA to 0."
            )
            raise SettingError(problem.format(map=source.title))
        read_confidence = _reader(as_raster(confidence), source) if confidence else None
        census = source.census(counting)
        chosen = _chosen(classes, census.legend)
        minimum_pixels = min(math.ceil(minimum_area / ground.smallest), grid.window.size)
        with tempfile.TemporaryDirectory() as folder:
            traced = trace(source, census, chosen, minimum_pixels, Path(folder), tracing)
        shaped = shape(traced, grid, ground, minimum_area, shaping)
        means = np.full(len(traced.classes), np.nan)
        if read_confidence:
            means = patch_means(traced, read_confidence, grid, averaging)
            if (means > 1).any():
                problem = tr("CONFIDENCE has values over 1. Choose the map's confidence raster.")
                raise ImageError(problem)
        areas = shaped.areas if ground.known else np.full(len(shaped.areas), np.nan)
        rows = _Rows(census.legend, traced.classes[shaped.numbers], areas, means[shaped.numbers])
        _describe(rows, chosen, len(traced.classes), progress)
        table = Table(_FIELDS, rows, crs=grid.crs, polygons=shaped.polygons)
        file.write(table)
    legend = replace(census.legend, classes=tuple(census.legend[place] for place in chosen))
    return ClassPolygons(table, legend)


@dataclass(frozen=True)
class _Rows:
    """Makes each row only when it is needed, since there may be millions."""

    legend: Legend
    classes: np.ndarray
    areas: np.ndarray
    confidence: np.ndarray

    def __len__(self) -> int:
        return len(self.classes)

    def __iter__(self) -> Iterator[Sequence[object]]:
        for place, area, mean in zip(
            self.classes, map(float, self.areas), map(float, self.confidence)
        ):
            own = self.legend[place]
            yield (
                own.code,
                own.name,
                None if math.isnan(area) else area,
                None if math.isnan(mean) else round(mean, 3),
            )


def _chosen(classes: Sequence[str | int], legend: Legend) -> list[int]:
    """The positions in `legend` of the `classes`. A name selects every code that has it."""
    codes = set() if classes else set(legend.codes)
    for typed in classes:
        codes.add(class_named(typed, legend.classes, "CLASSES").code)
        codes.update(each.code for each in legend if name_key(each.name) == name_key(typed))
    return [place for place, code in enumerate(legend.codes) if code in codes]


def _reader(confidence: Raster, class_map: ClassMap) -> Callable[[Window], np.ndarray]:
    opened = RasterReader(confidence)
    if len(opened.stored_bands) != 1 or not footprint(opened.grid, class_map.grid).size:
        problem = tr(
            "“{layer}” is no confidence of this map. Choose a raster of one band that covers it."
        )
        raise ImageError(problem.format(layer=confidence.title))
    return ClassMap(confidence, zero_is_class=True).reader_on(class_map.grid)


def _describe(rows: _Rows, chosen: Sequence[int], traced: int, progress: Progress) -> None:
    counts = np.bincount(rows.classes, minlength=len(rows.legend))
    for place in chosen:
        line = tr("{name}: {count:,} polygon(s).")
        progress.info(line.format(name=rows.legend[place].name, count=counts[place]))
    if traced > len(rows):
        warning = tr(
            "{count:,} patch(es) under the minimum area were left out, since they have no larger "
            "neighbour to join."
        )
        progress.warn(warning.format(count=traced - len(rows)))
    if not len(rows):
        progress.warn(tr("The layer is empty. Choose other classes, or a smaller minimum area."))
