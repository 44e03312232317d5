"""Plain facts about a layer of any kind."""

from __future__ import annotations

import re
from pathlib import Path

from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingUtils,
    QgsProject,
    QgsProviderRegistry,
    QgsVectorLayer,
)

from ...core.runtime.redaction import without_secrets


def crs_text(crs: QgsCoordinateReferenceSystem) -> str:
    """`crs` in a form that GDAL reads, or "" if it is not set."""
    preferred = QgsCoordinateReferenceSystem.WktVariant.WKT_PREFERRED
    return str(crs.toWkt(preferred)) if crs.isValid() else ""


def layer_file(layer: QgsMapLayer) -> str:
    """The path in a layer's source, without its options."""
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    return str(parts.get("path") or "")


def layer_title(layer: QgsMapLayer) -> str:
    """What to call a layer in messages."""
    return without_secrets(layer.name() or layer.source())


def gdal_source(layer: QgsMapLayer) -> str:
    """The layer's source as GDAL opens it.

    QGIS has already handed GDAL what follows "|credential:". A stored login is filled in here.
    """
    source = re.split(r"\|(?:option|credential):", layer.source())[0]
    login = re.search(r" authcfg='?(\w+)'?", source)
    if not login:
        return source
    bare = source.replace(login[0], "")
    done, items = QgsApplication.authManager().updateDataSourceUriItems([bare], login[1], "gdal")
    return str(items[0]) if done else bare


def joined_files(layer: QgsVectorLayer) -> list[str]:
    """The files of the layers that a join or a virtual layer draws on."""
    project = layer.project() or QgsProject.instance()
    others = [join.joinLayer() for join in layer.vectorJoins()]
    others += [project.mapLayer(each.layerId()) for each in layer.dependencies()]
    return [layer_file(other) for other in others if other is not None]


def is_in_project(context: QgsProcessingContext, layer: QgsMapLayer) -> bool:
    """Whether the project has `layer`. If not, it was loaded for this run, without its style."""
    project = context.project()
    return project is not None and project.mapLayer(layer.id()) is not None


def is_temporary(path: str) -> bool:
    """Whether the file lies in Processing's own folder, which goes when QGIS closes."""
    return Path(QgsProcessingUtils.tempFolder()) in Path(path).parents
