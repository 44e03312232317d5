"""Compares two class maps: from what to what, and how many hectares."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..geometry.grid import Grid
from ..geometry.ground_area import SQUARE_METRES_PER_HECTARE, GroundArea
from ..imagery.reading.layout import shared_grid
from ..inputs import FilePath, Raster, as_raster, sources_of
from ..legend import LabelDigests, Legend, MapClass
from ..mapping.class_map import ClassMap
from ..mapping.codes import class_storage
from ..mapping.transitions import (
    ClassReader,
    MapPair,
    Transitions,
    class_reader,
    joint_classes,
    refuse_unnamed_clusters,
)
from ..methods.change.classes import change_legend, unchanged_in_map
from ..output.publishing import HTML_SUFFIXES, RASTER_SUFFIXES, Outputs
from ..output.raster_writer import class_writer
from ..output.reports.transitions import write_report
from ..output.table_file import TABLE_SUFFIXES, TableFile
from ..runtime.errors import ImageError
from ..runtime.feedback import Feedback, Progress
from ..runtime.running import running
from ..runtime.sources import same_file
from ..runtime.translation import tr


def find_transitions(
    before: Raster | FilePath,
    after: Raster | FilePath,
    output: FilePath,
    *,
    change: Raster | FilePath | None = None,
    unchanged: str | int | None = None,
    table: FilePath | None = None,
    report: FilePath | None = None,
    shown_legends: Sequence[Sequence[MapClass]] = ((), (), ()),
    feedback: Feedback | None = None,
) -> tuple[Legend, Transitions]:
    """Writes the from-to map `output`, and returns its legend and the areas.

    Args:
        before, after: class maps, whose classes are matched by name, or else by code.
        output: a GeoTIFF, in which code 1 is no change.
        change: a map of change. Only what it marks is counted.
        unchanged: the no-change class of `change`. By default, one named so, or the lowest code.
        table: a file for the matrix of hectares.
        report: an HTML page to write.
        shown_legends: overrule the legends in the three maps' files.
        feedback: hears messages and progress, and can cancel.

    Example:
        find_transitions("map-2020.tif", "map-2024.tif", "from-to.tif", change="change.tif")
    """
    with (
        running(feedback) as progress,
        Outputs(sources_of(before, after, change), progress) as outputs,
    ):
        path = outputs.stage(output, RASTER_SUFFIXES)
        page = outputs.stage_if(report, HTML_SUFFIXES)
        table_file = TableFile(outputs, table, TABLE_SUFFIXES)
        *counting, marking, summing, writing, finishing = progress.split(1, 1, 1, 3, 3, 1)
        maps = [ClassMap(as_raster(r), shown) for r, shown in zip((before, after), shown_legends)]
        if same_file(*(os.fspath(as_raster(each).path) for each in (before, after))):
            raise ImageError(tr("BEFORE and AFTER are the same map. Choose the maps of two dates."))
        grid = shared_grid([(each.title, each.grid) for each in maps])
        first, second = (each.census(step).merged() for each, step in zip(maps, counting))
        for each, census in zip(maps, (first, second)):
            refuse_unnamed_clusters(each, census)
        classes, places = joint_classes(first.legend, second.legend, progress)
        marker = (
            ClassMap(as_raster(change), shown_legends[2], zero_is_class=True) if change else None
        )
        pair = MapPair(
            grid,
            len(classes),
            class_reader(maps[0], first, np.arange(len(first.legend)), grid),
            class_reader(maps[1], second, places, grid),
            _change_reader(marker, unchanged, grid, marking),
        )
        found = _measured(pair, classes, summing)
        legend, codes = _legend(found)
        legend = replace(legend, trained_on=marker.stored.trained_on if marker else LabelDigests())
        with class_writer(path, grid, legend) as writer:
            for window, pairs, _ in pair.tiles(writing):
                writer.write(window, codes[pairs][None])
            writer.finish(finishing)
        table_file.write(found.matrix())
        if page:
            shown = [
                (maps[0], first.legend),
                (maps[1], second.legend),
                (ClassMap(Raster(path)), legend),
            ]
            write_report(page, shown, found, marker.title if marker else "", progress.warnings)
    return legend, found


def _change_reader(
    change: ClassMap | None, unchanged: str | int | None, grid: Grid, progress: Progress
) -> ClassReader | None:
    """A reader that gives 1 where the `change` map marks change, or None without such a map."""
    if change is None:
        progress.warn(
            tr(
                "Every error of either map counts as change here, often more than the real "
                "change. Give a map from “Detect change” as CHANGE, to count only what it marks."
            )
        )
        return None
    census = change.census(progress).merged()
    at = unchanged_in_map(census.legend, unchanged, change.title)
    if len(census.legend) == 1 and change.nodata == 0:
        raise ImageError(
            tr(
                "“{layer}” has one class, and takes 0 for nodata. If 0 is no change, untick “No "
                "data value” in the layer's Transparency settings."
            ).format(layer=change.title)
        )
    progress.info(
        tr("In “{layer}”, the class “{name}” stands for no change.").format(
            layer=change.title, name=census.legend[at].name
        )
    )
    return class_reader(change, census, (np.arange(len(census.legend)) != at).astype(int), grid)


def _measured(pair: MapPair, classes: tuple[MapClass, ...], progress: Progress) -> Transitions:
    (areas, unexplained) = pair.areas(progress)
    has_area = GroundArea(pair.grid).known
    if not areas.any():
        raise ImageError(tr("The maps do not overlap where they all have data. Check their CRSs."))
    size, unit = (SQUARE_METRES_PER_HECTARE, tr("ha")) if has_area else (1, tr("pixels"))
    found = Transitions(classes, (areas / size).round(6), has_area, unexplained / size)
    for each, lost, gained in zip(classes, found.moves.sum(axis=1), found.moves.sum(axis=0)):
        progress.info(
            tr("{name}: lost {lost:,.1f} {unit}, and gained {gained:,.1f}.").format(
                name=each.name, lost=lost, gained=gained, unit=unit
            )
        )
    if unexplained:
        progress.info(
            tr(
                "{area:,.1f} {unit} are marked as change, but have one class in both maps. They "
                "count as no change."
            ).format(area=found.unexplained, unit=unit)
        )
    return found


def _legend(found: Transitions) -> tuple[Legend, np.ndarray]:
    """The legend of the transitions that occur, and a code for each number of `MapPair.tiles`."""
    moves = np.argwhere(found.moves > 0)
    legend = change_legend([f"{found.classes[a].name} → {found.classes[b].name}" for a, b in moves])
    dtype, nodata = class_storage(legend.codes)
    codes = np.ones(found.areas.shape, int)
    codes[tuple(moves.T)] = legend.codes[1:]
    return legend, np.append(codes, nodata).astype(dtype)
