"""Streams a class map, whichever tool made it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..geometry.grid import Window
from ..geometry.ground_area import GroundArea
from ..imagery.reader import RasterReader
from ..inputs import Raster
from ..legend import MAX_CLASSES, Legend, MapClass, spare_colors
from ..runtime.errors import ImageError
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from .stored_legend import read_legend

_CHUNK_PIXELS = 2**21
_TILE = 1024


@dataclass(frozen=True)
class Census:
    """The classes that a map names or holds, with their pixels and ground area."""

    legend: Legend
    pixels: np.ndarray
    areas: np.ndarray  # square metres, or pixels where `has_area` is false
    has_area: bool


class ClassMap:
    """`shown` is the legend that the user sees, which overrules the one in the file."""

    def __init__(self, raster: Raster, shown: Sequence[MapClass] = ()) -> None:
        self._reader = RasterReader(raster)
        self.title, self.grid = raster.title, self._reader.grid
        if len(self._reader.bands) != 1:
            raise self._not_classes(tr("has {count} bands").format(count=len(self._reader.bands)))
        self.ground_area = GroundArea(self.grid)
        self._stored = read_legend(self._reader.dataset)
        self._shown = shown

    def read(self, window: Window) -> np.ndarray:
        """Codes as floats, with NaN for nodata."""
        codes = self._reader.read(window, self._reader.bands, np.float64)[0]
        self._reader.reopen()
        return codes

    def chunks(self, progress: Progress) -> Iterator[tuple[Window, np.ndarray]]:
        whole = self.grid.window
        if self._reader.in_strips:
            rows = max(_CHUNK_PIXELS // whole.columns, 1)
            windows = [Window(row, 0, rows, whole.columns) for row in range(0, whole.rows, rows)]
        else:
            windows = whole.tiles(_TILE)
        for done, window in enumerate(windows):
            progress.advance(done / len(windows))
            yield window.intersection(whole), self.read(window.intersection(whole))

    def census(self, progress: Progress) -> Census:
        totals: dict[int, np.ndarray] = {}
        for window, codes in self.chunks(progress):
            valid = ~np.isnan(codes)
            values = codes[valid]
            # Dropping repeats first leaves little to sort.
            present = np.unique(values[np.diff(values, prepend=np.nan) != 0])
            if (present % 1).any() or (np.abs(present) >= 2**31 - 1).any():
                raise self._not_classes(tr("holds values that are not whole class codes"))
            if len({*totals, *present[: MAX_CLASSES + 1].tolist()}) > MAX_CLASSES:
                raise self._not_classes(tr("has over {limit} values").format(limit=MAX_CLASSES))
            positions = np.searchsorted(present, values)
            areas = np.bincount(positions, self.ground_area.of(window)[valid])
            for code, pixels, area in zip(present, np.bincount(positions), areas):
                totals[int(code)] = totals.get(int(code), 0) + np.array([pixels, area])
        if not totals:
            raise self._not_classes(tr("has no valid pixel"))
        legend = self._legend(list(totals))
        pixel_counts, ground = np.array([totals.get(code, (0, 0)) for code in legend.codes]).T
        return Census(legend, pixel_counts.astype(np.int64), ground, self.ground_area.known)

    def overview(self, size: int) -> np.ndarray:
        """The codes at no more than `size` pixels a side."""
        shrink = max(max(self.grid.window.shape) / size, 1)
        rows, columns = (max(round(length / shrink), 1) for length in self.grid.window.shape)
        band = self._reader.dataset.GetRasterBand(1)
        return band.ReadAsArray(buf_xsize=columns, buf_ysize=rows)

    def _legend(self, present: Sequence[int]) -> Legend:
        stored = {each.code: each for each in self._stored}
        shown = {each.code: each for each in self._shown}
        named = {c.code for c in (*self._stored, *self._shown) if c.name not in ("", str(c.code))}
        absent = named - {self._reader.bands[0].nodata} if len(named) <= MAX_CLASSES else set()
        spare = spare_colors([each.color for each in (*self._stored, *self._shown)])
        classes = []
        for code in sorted({*present, *absent}):
            known = [source[code] for source in (shown, stored) if code in source]
            name = next((c.name for c in known if c.name not in ("", str(code))), str(code))
            color = next((c.color for c in known if c.color), None) or next(spare)
            label = stored[code].label if code in stored else ""
            classes.append(MapClass(code, name, color, label))
        return Legend(tuple(classes), self._stored.clusters)

    def _not_classes(self, problem: str) -> ImageError:
        return ImageError(
            tr("“{layer}” {problem}. Choose a class map: one band of whole numbers.").format(
                layer=self.title, problem=problem
            )
        )
