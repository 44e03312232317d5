"""Joins and renames the classes or clusters of a map."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..inputs import FilePath, Raster, as_raster, sources_of
from ..legend import Legend, MapClass
from ..mapping.class_map import ClassMap
from ..mapping.codes import code_table
from ..mapping.merging import as_final, renamed
from ..output.publishing import RASTER_SUFFIXES, Outputs
from ..output.raster_writer import class_writer
from ..runtime.feedback import Feedback
from ..runtime.running import running
from ..runtime.translation import tr


def merge_classes(
    class_map: Raster | FilePath,
    output: FilePath,
    names: Mapping[str | int, str] | None = None,
    *,
    shown_legend: Sequence[MapClass] = (),
    feedback: Feedback | None = None,
) -> Legend:
    """Writes a copy of `class_map` in which classes of one name are one, and returns its legend.

    `names` gives new names, by old name or code. `shown_legend` overrules the legend in the map's
    file. A joined class keeps the lowest of its codes.

    Example:
        merge_classes("map.tif", "merged.tif", {"oak": "forest", "pine": "forest", 5: "water"})
    """
    with running(feedback) as progress, Outputs(sources_of(class_map), progress) as outputs:
        path = outputs.stage(output, RASTER_SUFFIXES)
        counting, copying, finishing = progress.split(2, 3, 1)
        source = ClassMap(as_raster(class_map), shown_legend)
        census = source.census(counting)
        census = replace(census, legend=renamed(census.legend, names or {})).merged()
        for each in census.legend:
            codes = ", ".join(str(part.code) for part in (each, *each.joined))
            progress.info(f"{each.name}: {codes} → {each.code}")
        legend = as_final(census.legend, source.stored)
        provenance = legend.provenance.followed_by(tr("Classes were then renamed or merged."))
        legend = replace(legend, provenance=provenance)
        table = code_table(legend.codes)
        with class_writer(path, source.grid, legend) as writer:
            for window, values in source.chunks(copying):
                writer.write(window, table[census.positions(values)][None])
            writer.finish(finishing)
    return legend
