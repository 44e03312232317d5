"""The ground that the user asked for."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from ..geometry.crs import WGS84, near_longitude
from ..geometry.grid import Grid, Window, spread_over
from ..inputs import Extent
from ..runtime.errors import SettingError
from ..runtime.translation import tr

MOST_SQUARE_KILOMETRES = 20_000
_KILOMETRES_PER_DEGREE = 111.2
_PROBES_PER_SIDE = 96


@dataclass(frozen=True)
class Site:
    """An `extent`, and its `bbox` in degrees, whose east may lie past 180."""

    extent: Extent
    bbox: tuple[float, ...]

    @classmethod
    def of(cls, extent: Extent) -> Site:
        """The site of `extent`, in degrees if it has no CRS. Refuses one off Earth or too large."""
        extent = replace(extent, crs=extent.crs or WGS84)
        points = spread_over(extent, WGS84)
        is_box = extent.west < extent.east and extent.south < extent.north
        if not (is_box and (np.abs(points) <= (360, 90)).all()):
            raise SettingError(
                tr(
                    "The extent is empty, or is no place on Earth. Zoom in to your site, or give "
                    "the extent with its CRS, such as 15.0,15.1,45.0,45.1 [EPSG:4326]."
                )
            )
        points = near_longitude(points, (points[len(points) // 2, 0] + 180) % 360 - 180)
        site = cls(extent, (*points.min(axis=0).tolist(), *points.max(axis=0).tolist()))
        if site.square_kilometres > MOST_SQUARE_KILOMETRES:
            raise SettingError(
                tr("The extent is {area:,.0f} km², and the limit is {most:,}. Zoom in.").format(
                    area=site.square_kilometres, most=MOST_SQUARE_KILOMETRES
                )
            )
        return site

    @property
    def square_kilometres(self) -> float:
        """The approximate area of its `bbox`."""
        west, south, east, north = self.bbox
        narrowing = math.cos(math.radians((south + north) / 2))
        return (east - west) * narrowing * (north - south) * _KILOMETRES_PER_DEGREE**2

    def meets(self, bbox: tuple[float, ...]) -> bool:
        """Whether it overlaps a STAC box, whose west exceeds its east across the antimeridian."""
        west, south, east, north = bbox
        if east < west:
            east += 360
        is_across = any(
            west + turn <= self.bbox[2] and self.bbox[0] <= east + turn for turn in (-360, 0, 360)
        )
        return is_across and south <= self.bbox[3] and self.bbox[1] <= north

    def window_on(self, grid: Grid) -> Window:
        """The pixels of `grid` that it touches."""
        pixels = grid.to_pixels(spread_over(self.extent, grid.crs)).round(6)
        corners = np.array([np.floor(pixels.min(axis=0)), np.ceil(pixels.max(axis=0))])
        return Window.of_centres(corners).intersection(grid.window)

    def probes_on(self, grid: Grid) -> np.ndarray:
        """(probes, 2): the pixel coordinates of the same even spread of points on any `grid`."""
        steps = (np.arange(_PROBES_PER_SIDE) + 0.5) / _PROBES_PER_SIDE
        return grid.to_pixels(spread_over(self.extent, grid.crs, steps))
