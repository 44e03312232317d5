"""Plain descriptions of what a job reads. A CRS is WKT or a code such as "EPSG:32633"."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Union

from .runtime.redaction import without_secrets
from .settings import check_settings, check_type

FilePath = Union[str, "os.PathLike[str]"]


@dataclass(frozen=True)
class Raster:
    """Anything that GDAL opens, with what a user may have set on top of the file."""

    path: FilePath
    name: str = ""
    crs: str = ""
    open_options: Sequence[str] = ()
    extra_nodata: Mapping[int, Sequence[tuple[float, float]]] = field(default_factory=dict)
    ignore_nodata: Sequence[int] = ()  # numbers of the bands whose declared nodata is data

    @classmethod
    def of(cls, stored: dict[str, Any]) -> Raster:
        """Builds a raster from its fields, as JSON gives them back."""
        ranges = {int(band): limits for band, limits in stored["extra_nodata"].items()}
        return replace(cls(**stored), extra_nodata=ranges)

    @property
    def title(self) -> str:
        """What to call it in messages."""
        return without_secrets(self.name) or os.path.basename(without_secrets(os.fspath(self.path)))


@dataclass(frozen=True)
class Polygons:
    """An area, as WKB `geometries` in `crs`."""

    geometries: Sequence[bytes | None]  # WKB
    name: str = "polygons"
    crs: str = ""
    path: str = ""


Area = Union[Raster, Polygons]


@dataclass(frozen=True)
class Extent:
    """A rectangle in `crs`, or in the image's if that is empty."""

    west: float
    south: float
    east: float
    north: float
    crs: str = ""


@dataclass(frozen=True)
class Image:
    """What to map.

    Attributes:
        rasters: files, folders or archives. Dates are stacked, and tiles are joined.
        mask: limits what is learned and mapped.
        extent: only crops the result.
        keep_zeros: takes for data the fill that only the pixels show, such as a collar.
        gaps: "fill" maps a pixel that lacks some bands, and "skip" does not.
        clouds: "mask" applies each acquisition's quality band, and "keep" does not.
        bands: the bands to use, by name or by number from 1. By default, all.
        bands_from: a band table, as `open_imagery` writes it, whose cells overrule every guess.
    """

    rasters: Sequence[Raster | FilePath]
    mask: Area | None = None
    extent: Extent | None = None
    keep_zeros: bool = False
    gaps: str = "fill"
    clouds: str = "mask"
    bands: Sequence[str | int] = ()
    bands_from: FilePath | None = None

    def __post_init__(self) -> None:
        check_type("rasters", self.rasters, list, tuple)
        check_type("bands", self.bands, list, tuple)
        check_settings(gaps=self.gaps, clouds=self.clouds)
        check_type("mask", self.mask, Raster, Polygons, type(None))
        check_type("bands_from", self.bands_from, str, os.PathLike, type(None))
        check_type("extent", self.extent, Extent, type(None))


@dataclass(frozen=True, order=True)
class Stratum:
    """The part of a map within which a reference point was drawn."""

    number: float
    hectares: float


@dataclass(frozen=True)
class LabelFeature:
    """One label: its id in the layer, its WKB geometry, and its class.

    `step` is 0 for the labels of the first batch, and 1, 2 and so on for each later click.
    """

    id: int
    geometry: bytes | None  # WKB
    value: object
    name: object = None
    color: object = None
    style_name: str = ""
    style_color: str = ""
    stratum: Stratum | None = None
    step: int = 0


@dataclass(frozen=True)
class Labels:
    """One layer of labels."""

    features: Sequence[LabelFeature]
    name: str = "labels"
    field: str = "class"
    crs: str = ""
    path: str = ""
    field_type: type = str  # int, np.int64, float or str
    joined_paths: Sequence[str] = ()  # other files that its fields or features come from


def as_raster(raster: Raster | FilePath) -> Raster:
    """`raster` itself, or the `Raster` at that path."""
    check_type("raster", raster, Raster, str, os.PathLike)
    return raster if isinstance(raster, Raster) else Raster(raster)


def sources_of(
    *inputs: Image | Labels | Area | FilePath | Sequence[Labels] | None,
) -> list[FilePath]:
    """The paths or GDAL sources that a job's inputs are read from."""
    sources: list[FilePath] = []
    for each in inputs:
        if isinstance(each, Image):
            sources += sources_of(*each.rasters, each.mask, each.bands_from)
        elif isinstance(each, Labels):
            sources += [each.path, *each.joined_paths]
        elif isinstance(each, (Raster, Polygons)):
            sources.append(each.path)
        elif isinstance(each, (str, os.PathLike)):
            sources.append(each)
        elif isinstance(each, Sequence):
            sources += sources_of(*each)
    return sources
