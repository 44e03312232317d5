"""Turns raster layers into plain descriptions, with what the user has set on them in QGIS."""

from __future__ import annotations

import math
import re
from pathlib import Path

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsPalettedRasterRenderer,
    QgsProviderRegistry,
    QgsRasterLayer,
    QgsRectangle,
    QgsVectorLayer,
)

from ...core import Extent, Image, Polygons, Raster
from ...core.inputs import Area
from ...core.legend import MapClass, tidy
from ...core.runtime.errors import ImageError
from ...core.runtime.translation import tr
from ..request import Request, unopened
from .labels import meant_layer
from .sources import crs_text, gdal_source, is_in_project, layer_file, layer_title


def read_image(request: Request, name: str = "INPUT") -> Image:
    """The rasters of `name`, with the parameters that say how to read it."""
    return Image(
        read_rasters(request, name),
        read_area(request, "MASK"),
        read_extent(request) if request.has("EXTENT") else None,
        request.flag("KEEP_ZEROS"),
        request.choice("GAPS"),
        request.choice("CLOUDS"),
        re.split("[,;]", request.text("BANDS")),
        request.file("BANDS_FROM") or None,
    )


def read_rasters(request: Request, name: str = "INPUT") -> list[Raster]:
    """The layers, files and folders of `name`."""
    return [
        Raster(each, Path(each).stem) if isinstance(each, str) else describe_raster(each)
        for each in request.layers_or_paths(name)
    ]


def read_area(request: Request, name: str) -> Area | None:
    """The raster or polygons of an optional parameter, or None."""
    if not request.has(name):
        return None
    layer = request.layer(name)
    if layer is None:
        raise unopened(str(request.parameters[name]))
    if not hasattr(layer, "getFeatures"):
        return describe_raster(layer)
    return describe_polygons(meant_layer(request, layer, ""))


def describe_polygons(layer: QgsVectorLayer) -> Polygons:
    """All the geometries of a layer, with its title, CRS and file."""
    geometries = [bytes(each.geometry().asWkb()) for each in layer.getFeatures()]
    return Polygons(geometries, layer_title(layer), crs_text(layer.crs()), layer_file(layer))


def read_class_map(request: Request, name: str = "MAP") -> tuple[Raster, list[MapClass]]:
    """The map, and the classes that its style shows."""
    layer = request.raster_layer(name)
    if layer is None:
        raise unopened(str(request.parameters.get(name)))
    raster = describe_raster(layer)
    styled = layer if is_in_project(request.context, layer) else QgsRasterLayer(layer.source())
    return raster, shown_legend(styled)


def shown_legend(layer: QgsRasterLayer) -> list[MapClass]:
    """The classes of a layer's style, if that has any."""
    renderer = layer.renderer()
    shown = renderer.classes() if isinstance(renderer, QgsPalettedRasterRenderer) else []
    return [MapClass(int(each.value), tidy(each.label), each.color.name()) for each in shown]


def describe_raster(layer: QgsRasterLayer) -> Raster:
    """The layer's file, with the CRS and nodata that were set in QGIS."""
    if not isinstance(layer, QgsRasterLayer) or layer.providerType() != "gdal":
        raise ImageError(
            tr(
                "“{layer}” is not a raster file: web maps and virtual layers hold no bands that "
                "can be read here. Save it as a GeoTIFF (Export > Save As), and choose that."
            ).format(layer=layer.name())
        )
    if not layer.isValid():
        raise unopened(layer.source())
    registry = QgsProviderRegistry.instance()
    provider = layer.dataProvider()
    parts = registry.decodeUri("gdal", layer.source())
    options = parts.get("openOptions") or []
    bands = range(1, layer.bandCount() + 1)
    user_nodata = {}
    for band in bands:
        user_nodata[band] = [
            (_bound(each.min(), -math.inf), _bound(each.max(), math.inf))
            for each in provider.userNoDataValues(band)
        ]
    bands_ignoring_nodata = [
        band
        for band in bands
        if provider.sourceHasNoDataValue(band) and not provider.useSourceNoDataValue(band)
    ]
    return Raster(
        gdal_source(layer),
        layer_title(layer),
        _assigned_crs(layer.crs(), provider.crs()),
        tuple(options),
        user_nodata,
        bands_ignoring_nodata,
    )


def _assigned_crs(shown: QgsCoordinateReferenceSystem, own: QgsCoordinateReferenceSystem) -> str:
    return "" if shown == own else crs_text(shown)


def _bound(value: float, unbounded: float) -> float:
    return unbounded if math.isnan(value) else value


def read_extent(request: Request) -> Extent:
    """The rectangle that the parameter `EXTENT` gives."""
    return describe_extent(*request.extent("EXTENT"))


def describe_extent(box: QgsRectangle, crs: QgsCoordinateReferenceSystem) -> Extent:
    """A rectangle in that `crs`."""
    return Extent(box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum(), crs_text(crs))
