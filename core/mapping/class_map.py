"""Streams a class map, whichever tool made it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Callable

import numpy as np

from ..geometry.grid import Grid, Window
from ..geometry.ground_area import GroundArea
from ..imagery.reading.alignment import AlignedReader
from ..imagery.reading.reader import RasterReader
from ..inputs import Raster
from ..legend import MAX_CLASSES, Legend, MapClass, complete_colors, name_key
from ..runtime.errors import ImageError
from ..runtime.feedback import Progress
from ..runtime.gdal_errors import raising
from ..runtime.translation import tr
from .stored_legend import read_legend

_CHUNK_PIXELS = 2**21
_TILE = 1024
_OVERVIEW_SIZE = 512
_BACKGROUND_NAMES = ("", "0", "unclassified", "nodata", "no data", "background")


@dataclass(frozen=True)
class Census:
    """The classes that a map names or holds, with their pixels and ground area."""

    legend: Legend
    pixels: np.ndarray
    areas: np.ndarray  # square metres, or pixels where `has_area` is false
    has_area: bool

    def merged(self) -> Census:
        """A census in which the entries of one name are one class, with their first code."""
        groups: dict[str, list[int]] = {}
        for position, each in enumerate(self.legend):
            groups.setdefault(name_key(each.name), []).append(position)
        classes = tuple(
            replace(self.legend[first], joined=tuple(self.legend[other] for other in others))
            for first, *others in groups.values()
        )
        pixels, areas = (
            np.array([totals[group].sum() for group in groups.values()])
            for totals in (self.pixels, self.areas)
        )
        return Census(replace(self.legend, classes=classes), pixels, areas, self.has_area)

    def positions(self, codes: np.ndarray) -> np.ndarray:
        """Where each of the map's `codes` stands in the legend, and -1 for NaN."""
        pairs = [(c.code, at) for at, each in enumerate(self.legend) for c in (each, *each.joined)]
        known, places = np.array(sorted(pairs)).T
        return np.append(places, -1)[np.searchsorted(known, codes)]


class ClassMap:
    """A raster of class codes.

    `shown` is the legend that the user sees, which overrules the one in the file. Unless
    `zero_is_class`, an unnamed 0 that surrounds the classes is read as nodata.
    """

    def __init__(
        self, raster: Raster, shown: Sequence[MapClass] = (), zero_is_class: bool = False
    ) -> None:
        self._reader = RasterReader(raster)
        self.title = raster.title
        self.grid = self._reader.grid
        count = len(self._reader.stored_bands)
        if count != 1:
            raise self._not_classes(tr("has {count} bands").format(count=count))
        alphas = [replace(band, nodata=()) for band in self._reader.bands if band.is_alpha]
        self._bands = [*self._reader.stored_bands, *alphas]
        self.ground_area = GroundArea(self.grid)
        self.stored = read_legend(self._reader.dataset)
        self._shown = shown
        self.nodata = next(iter(self._reader.bands[0].nodata), None)
        named = {each.code for each in self.stored if each.name not in ("", str(each.code))}
        # A legend that lists the classes, but not this value, settles the matter.
        self.nodata_may_be_a_class = self.nodata in named or not (
            named or self.stored.trained_on.digests
        )
        self._has_background = not zero_is_class and self._zero_is_background()

    @property
    def names(self) -> list[str]:
        """The texts by which the style or the file knows a class."""
        return [*self.stored.texts, *(each.name for each in self._shown)]

    def read(self, window: Window) -> np.ndarray:
        """The codes in `window` as floats, with NaN for nodata."""
        return self._codes(self._reader.read(window, self._bands, np.float64))

    def reader_on(self, grid: Grid) -> Callable[[Window], np.ndarray]:
        """A function that reads the codes in a window of `grid`, with NaN for nodata."""
        if grid == self.grid:
            return self.read
        aligned = AlignedReader(self._reader, grid)
        return lambda window: self._codes(aligned.read(window, self._bands))

    def chunks(self, progress: Progress) -> Iterator[tuple[Window, np.ndarray]]:
        """Each window of the map with its values."""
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
        """Reads the whole map, and counts each class."""
        if self._has_background:
            progress.warn(
                tr(
                    "The 0 around “{map}” is taken for background, and is left out. "
                    "If it is a class, give it a name in the layer's style."
                ).format(map=self.title)
            )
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
        legend = self.legend_of(list(totals))
        pixel_counts, ground = np.array([totals.get(code, (0, 0)) for code in legend.codes]).T
        return Census(legend, pixel_counts.astype(np.int64), ground, self.ground_area.known)

    def overview(self, size: int) -> np.ndarray:
        """The codes at no more than `size` pixels a side."""
        shrink = max(max(self.grid.window.shape) / size, 1)
        rows, columns = (max(round(length / shrink), 1) for length in self.grid.window.shape)
        band = self._reader.dataset.GetRasterBand(1)
        with raising(self._reader.unreadable):
            return band.ReadAsArray(buf_xsize=columns, buf_ysize=rows)

    def _codes(self, layers: np.ndarray) -> np.ndarray:
        self._reader.files.close()
        codes, *opacities = layers
        for opacity in opacities:
            codes[opacity == 0] = np.nan
        if self._has_background:
            codes[codes == 0] = np.nan
        return codes

    def _zero_is_background(self) -> bool:
        names = [name_key(each.name) for each in (*self.stored, *self._shown) if each.code == 0]
        if self.nodata == 0 or any(name not in _BACKGROUND_NAMES for name in names):
            return False
        codes = self.overview(_OVERVIEW_SIZE)
        zero = codes == 0
        if not zero.any() or len(np.unique(codes[~zero])) < 2:  # 0 and 1 are two classes
            return False
        from_edge = np.zeros_like(zero)
        for turns in range(4):
            runs = np.logical_and.accumulate(np.rot90(zero, turns), axis=1)
            from_edge |= np.rot90(runs, -turns)
        is_in_a_corner = zero[[0, 0, -1, -1], [0, -1, 0, -1]].any()
        return bool(from_edge.sum() > zero.sum() / 2 and is_in_a_corner)

    def legend_of(self, present: Sequence[int]) -> Legend:
        """The legend of the codes that are `present`, and of any others that the map names."""
        stored = {each.code: each for each in self.stored}
        shown = {each.code: each for each in self._shown}
        named = {c.code for c in (*self.stored, *self._shown) if c.name not in ("", str(c.code))}
        left_out = {self.nodata, 0} if self._has_background else {self.nodata}
        absent = named - left_out if len(named) <= MAX_CLASSES else set()
        classes = []
        for code in sorted({*present, *absent}):
            known = [source[code] for source in (shown, stored) if code in source]
            name = next((c.name for c in known if c.name not in ("", str(code))), str(code))
            color = next((c.color for c in known if c.color), "")
            label = stored[code].label if code in stored else ""
            classes.append(MapClass(code, name, color, label))
        colors = complete_colors([each.name for each in classes], [each.color for each in classes])
        return replace(
            self.stored, classes=tuple(replace(c, color=k) for c, k in zip(classes, colors))
        )

    def _not_classes(self, problem: str) -> ImageError:
        return ImageError(
            tr("“{layer}” {problem}. Choose a class map: one band of whole numbers.").format(
                layer=self.title, problem=problem
            )
        )
