"""Coordinate reference systems, always with x first. An empty CRS matches any other."""

from __future__ import annotations

import numpy as np
from osgeo import osr

from ..runtime.errors import SettingError
from ..runtime.gdal_errors import gdal_failures, raising
from ..runtime.translation import tr

WGS84 = "EPSG:4326"


def spatial_reference(crs: str) -> osr.SpatialReference:
    """GDAL's object for `crs`, with x first whatever its authority says."""
    reference = osr.SpatialReference()
    understood = False
    with gdal_failures():
        understood = reference.SetFromUserInput(crs) == 0
    if not understood:
        raise SettingError(
            tr("“{crs}” is not a known CRS. Assign one such as EPSG:32633.").format(crs=crs)
        )
    reference.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return reference


def is_known_crs(wkt: str) -> bool:
    """Whether `wkt` is the well-known text of a CRS, and not an address or a file's name."""
    with gdal_failures():
        return bool(osr.SpatialReference().ImportFromWkt(wkt) == 0)
    return False


def are_comparable(first: str, second: str) -> bool:
    """Whether a place in one CRS can be found in the other. Two empty ones can be compared."""
    if not (first and second):
        return first == second
    try:
        transformation(first, second)
    except SettingError:
        return False
    return True


def crs_name(crs: str) -> str:
    """What to call `crs` in messages."""
    return str(spatial_reference(crs).GetName()) if crs else tr("no CRS")


def in_degrees(crs: str) -> bool:
    """Whether x is a longitude, which means the same place every 360."""
    return bool(crs and spatial_reference(crs).IsGeographic())


def near_longitude(points: np.ndarray, longitude: float) -> np.ndarray:
    """(..., 2) points in degrees, each turned by whole circles to lie nearest `longitude`."""
    turned = points.astype(float)
    turned[..., 0] -= 360 * np.round((points[..., 0] - longitude) / 360)
    return turned


def transformation(source: str, target: str) -> osr.CoordinateTransformation | None:
    """The transformation from `source` to `target`, or None if coordinates stay as they are."""
    if not source or not target or source == target:
        return None
    ends = spatial_reference(source), spatial_reference(target)
    if ends[0].IsSame(ends[1]) or ends[0].IsLocal() or ends[1].IsLocal():
        return None

    def no_way(reason: str) -> SettingError:
        return SettingError(
            tr("Cannot convert {source} to {target} ({reason}). Check each layer's CRS.").format(
                source=crs_name(source), target=crs_name(target), reason=reason
            )
        )

    with raising(no_way):
        return osr.CoordinateTransformation(*ends)


def reproject(points: np.ndarray, how: osr.CoordinateTransformation | None) -> np.ndarray:
    """Transforms (..., 2) `points`, with NaN for those that have no place in the target CRS."""
    if how is None or not points.size:
        return points
    flat = points.reshape(-1, 2)
    moved = None
    with gdal_failures():
        moved = np.array(how.TransformPoints(flat.tolist()))[:, :2]
    if moved is None:  # with GDAL's exceptions on, one bad point fails them all
        if len(flat) == 1:
            return np.full(points.shape, np.nan)
        moved = np.vstack([reproject(half, how) for half in np.array_split(flat, 2)])
    return np.where(np.isfinite(moved), moved, np.nan).reshape(points.shape)
