"""The files that a method can write."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..inputs import FilePath
from ..legend import tidy
from ..runtime.errors import SettingError
from ..runtime.translation import tr
from .publishing import HTML_SUFFIXES, RASTER_SUFFIXES, Outputs
from .table_file import TableFile


@dataclass(frozen=True)
class MapFiles:
    """Where results go. With no `map`, a method only trains. The `place` titles the report."""

    map: FilePath | None = None
    confidence: FilePath | None = None
    probabilities: FilePath | None = None
    clusters: FilePath | None = None
    model: FilePath | None = None
    report: FilePath | None = None
    samples: FilePath | None = None
    suspects: FilePath | None = None
    difference: FilePath | None = None
    likeness: FilePath | None = None
    place: str = ""


class RasterPaths(NamedTuple):
    """The paths of the rasters that mapping writes.

    The `difference` is from an old map, and the `likeness` is the first class's probability.
    """

    map: Path | None = None
    confidence: Path | None = None
    probabilities: Path | None = None
    difference: Path | None = None
    likeness: Path | None = None


class StagedFiles:
    """Where to write each of `files` until `outputs` publishes them. None if it is not wanted."""

    def __init__(self, files: MapFiles, outputs: Outputs, has_old_map: bool = False) -> None:
        if files.difference and not has_old_map:
            raise SettingError(tr("A DIFFERENCE needs an OLD_MAP. Give one, or skip that output."))
        if files.report and not files.map:
            raise SettingError(tr("A report shows the map. Name a file for the map too."))
        self.place = tidy(files.place)
        self.map = outputs.stage_if(files.map, RASTER_SUFFIXES)
        self.confidence = outputs.stage_if(files.confidence, RASTER_SUFFIXES)
        self.probabilities = outputs.stage_if(files.probabilities, RASTER_SUFFIXES)
        self.difference = outputs.stage_if(files.difference, RASTER_SUFFIXES)
        self.likeness = outputs.stage_if(files.likeness, RASTER_SUFFIXES)
        self.clusters = outputs.stage_if(files.clusters, RASTER_SUFFIXES)
        self.model = outputs.stage_if(files.model, (".json",))
        self.report = outputs.stage_if(files.report, HTML_SUFFIXES)
        self.samples = TableFile(outputs, files.samples)
        self.suspects = TableFile(outputs, files.suspects)

    @property
    def rasters(self) -> RasterPaths:
        """The paths of the rasters that mapping writes."""
        return RasterPaths(
            self.map, self.confidence, self.probabilities, self.difference, self.likeness
        )


def as_map_files(files: MapFiles | FilePath) -> MapFiles:
    """`files` itself, or just a map at that path."""
    return files if isinstance(files, MapFiles) else MapFiles(files)
