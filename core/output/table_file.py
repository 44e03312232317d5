"""Writes a table to a file of its own, or as one more layer of a GeoPackage or SQLite file."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from osgeo import gdal, ogr

from ..geometry.crs import spatial_reference
from ..inputs import FilePath
from ..labels.vector_files import FIELD_TYPES, layer_sizes
from ..runtime.errors import OutputError
from ..runtime.gdal_closing import close, closing
from ..runtime.gdal_errors import gdal_failures, raising
from ..runtime.translation import tr
from ..table import Table
from .publishing import Outputs, unwritable

POINT_SUFFIXES = (".gpkg", ".shp", ".geojson", ".csv", ".fgb", ".kml", ".gml", ".sqlite")
TABLE_SUFFIXES = (".gpkg", ".csv", ".xlsx", ".ods", ".geojson", ".sqlite")
POLYGON_SUFFIXES = tuple(each for each in POINT_SUFFIXES if each != ".csv")
LAYER_MARK = "|layername="

# Each format's OGR driver and layer options.
_FORMATS = {
    ".gpkg": ("GPKG", []),
    ".sqlite": ("SQLite", ["LAUNDER=NO"]),
    ".shp": ("ESRI Shapefile", ["ENCODING=UTF-8"]),
    ".geojson": ("GeoJSON", []),
    ".csv": ("CSV", ["GEOMETRY=AS_XY"]),
    ".fgb": ("FlatGeobuf", []),
    ".kml": ("KML", []),
    ".gml": ("GML", []),
    ".xlsx": ("XLSX", []),
    ".ods": ("ODS", []),
}
# For each database, the options that name its own two columns, and their usual names.
_OWN_COLUMNS = {
    ".gpkg": {"FID": "fid", "GEOMETRY_NAME": "geom"},
    ".sqlite": {"FID": "OGC_FID", "GEOMETRY_NAME": "GEOMETRY"},
}
_DATABASES = tuple(_OWN_COLUMNS)
_LONGEST_SHAPEFILE_TEXT = 254
_UNFINISHED_LAYER = "semilabel_unfinished"
# Text that a spreadsheet would run as a formula.
_FORMULAS = {".csv": r"[=+@-](?!\d+$)", ".ods": r"of:="}


class TableFile:
    """Where a table will go. Creating it checks the place; `outputs` publishes what is written.

    `destination` is a path, with "|layername=NAME" if the layer is not named after the file.
    With None, `write` does nothing.
    """

    def __init__(
        self,
        outputs: Outputs,
        destination: FilePath | None,
        suffixes: Sequence[str] = POINT_SUFFIXES,
    ) -> None:
        path, _, layer = os.fspath(destination or "").partition(LAYER_MARK)
        self._path = Path(path)
        self._suffix = Path(path).suffix.lower()
        self._layer = layer or self._path.stem
        self._staged: Path | None = None
        self._stored_names: list[str] = []
        self._progress = outputs.progress
        if not path:
            return
        if self._suffix in _DATABASES and self._path.is_file() and self._path.stat().st_size:
            self._check_database(outputs)
            self._staged = outputs.stage_insertion(path, suffixes, self._insert)
            return
        self._staged = outputs.stage(path, suffixes)
        layers = layer_sizes(path)
        if len(layers) > 1:
            raise OutputError(
                tr("“{path}” holds {layers}, which would be lost. Choose another name.").format(
                    path=path, layers=", ".join(layers)
                )
            )

    def write(self, table: Table) -> None:
        """Writes `table` in the staging folder."""
        if self._staged is None:
            return
        if self._suffix == ".fgb" and not all(table.geometries()):
            problem = tr("“{path}” cannot hold features without a geometry. Choose a GeoPackage.")
            raise OutputError(problem.format(path=self._path))
        self._table = table
        with raising(self._failure):
            driver = ogr.GetDriverByName(_FORMATS[self._suffix][0])
            # With its metadata tables, SQLite would hide a table that has no geometry.
            is_plain = self._suffix == ".sqlite" and table.geometry_type == ogr.wkbNone
            options = ["METADATA=NO"] if is_plain else []
            with closing(driver.CreateDataSource(str(self._staged), options)) as dataset:
                if dataset is not None:
                    self._commit_layer(dataset, self._layer)
        # Closing may fail without a word.
        if table.rows and len(table.rows) not in layer_sizes(self._staged).values():
            raise self._failure(tr("the file is incomplete"))
        self._warn_of_shortening(table)

    def _warn_of_shortening(self, table: Table) -> None:
        names = zip(table.fields, self._stored_names)
        renamed = [f"{name} → {stored}" for name, stored in names if name.lower() != stored.lower()]
        if renamed:
            warning = tr(
                "“{path}” has other names for some fields: {names}. A GeoPackage keeps them."
            )
            self._progress.warn(warning.format(path=self._path.name, names=", ".join(renamed)))
        if self._suffix != ".shp":
            return
        texts = (value for row in table.rows for value in row if isinstance(value, str))
        if any(len(text.encode()) > _LONGEST_SHAPEFILE_TEXT for text in texts):
            warning = tr("A shapefile cuts text at {count} bytes. A GeoPackage keeps it whole.")
            self._progress.warn(warning.format(count=_LONGEST_SHAPEFILE_TEXT))

    def _check_database(self, outputs: Outputs) -> None:
        if not os.access(self._path, os.W_OK):
            raise self._failure(tr("it is a folder or is read-only"))
        with closing(self._open_database()) as dataset:
            query = dataset.ExecuteSQL("SELECT name FROM sqlite_master")
            taken = self._layer.lower() in [row.GetField(0).lower() for row in query]
            dataset.ReleaseResultSet(query)
        if taken and outputs.is_input(self._path):
            problem = tr(
                "“{path}” is also an input, so its layer “{layer}” is not replaced. "
                "Choose another name for the output."
            )
            raise OutputError(problem.format(path=self._path, layer=self._layer))
        is_table = self._layer.lower() in map(str.lower, layer_sizes(self._path))
        if taken and not is_table and self._suffix == ".gpkg":
            raise OutputError(
                tr("“{path}” has a raster named “{layer}”. Give the output another name.").format(
                    path=self._path, layer=self._layer
                )
            )

    def _open_database(self) -> gdal.Dataset:
        with gdal_failures() as failures:
            dataset = gdal.OpenEx(
                str(self._path), gdal.OF_VECTOR | gdal.OF_UPDATE | gdal.OF_VERBOSE_ERROR
            )
            if dataset is not None:
                return dataset
        raise self._failure("; ".join(failures))

    def _insert(self) -> None:
        dataset = self._open_database()
        try:
            if self._suffix == ".sqlite":
                self._commit_layer(dataset, self._layer)
            else:
                self._replace_in_geopackage(dataset)
        finally:
            with gdal_failures():  # the layer is committed, or its own failure is being raised
                close(dataset)

    def _replace_in_geopackage(self, dataset: gdal.Dataset) -> None:
        # Undoing a failed overwrite leaves a GeoPackage's layer damaged, so the old one goes last.
        quoted = self._layer.replace('"', '""')
        try:
            self._commit_layer(dataset, _UNFINISHED_LAYER)
            with raising(self._failure):
                _delete_layer(dataset, self._layer)
                dataset.ExecuteSQL(f'ALTER TABLE {_UNFINISHED_LAYER} RENAME TO "{quoted}"')
        except OutputError:
            with gdal_failures():
                _delete_layer(dataset, _UNFINISHED_LAYER)
            raise

    def _commit_layer(self, dataset: gdal.Dataset, name: str) -> None:
        if self._suffix not in _DATABASES:
            self._add_layer(dataset, name)
            return
        try:
            with raising(self._failure):
                dataset.StartTransaction()
                self._add_layer(dataset, name, "OVERWRITE=YES")
            with raising(self._failure):
                dataset.CommitTransaction()
        except OutputError:
            with gdal_failures():
                dataset.RollbackTransaction()
            raise

    def _add_layer(self, dataset: gdal.Dataset, name: str, *options: str) -> None:
        table = self._table
        if table.geometry_type != ogr.wkbNone:
            options = (*_FORMATS[self._suffix][1], *options)
        if table.points is not None and self._suffix == ".gpkg":
            options = ("SPATIAL_INDEX=NO", *options)
        if self._suffix in _DATABASES:
            options = (*_own_column_options(table, self._suffix), *options)
        reference = spatial_reference(table.crs) if table.crs else None
        layer = dataset.CreateLayer(name, reference, table.geometry_type, list(options))
        if layer is None:  # the failure is on record
            return
        columns = [
            _new_column(layer, _safe_name(field, self._suffix), kind)
            for field, kind in table.fields.items()
        ]
        definition = layer.GetLayerDefn()
        self._stored_names = [definition.GetFieldDefn(at).GetName() for at in columns if at >= 0]
        for row, wkb in zip(table.rows, table.geometries()):
            feature = ogr.Feature(definition)
            for column, value in zip(columns, row):
                self._set(feature, column, value)
            if wkb:
                geometry = ogr.CreateGeometryFromWkb(wkb)
                if geometry.GetGeometryType() != table.geometry_type:
                    geometry = ogr.ForceTo(geometry, table.geometry_type)
                feature.SetGeometryDirectly(geometry)
            layer.CreateFeature(feature)

    def _set(self, feature: ogr.Feature, column: int, value: object) -> None:
        if value is None:
            feature.SetFieldNull(column)
        elif isinstance(value, str):
            formula = _FORMULAS.get(self._suffix)
            if formula and re.match(formula, value):
                value = f"'{value}"
            feature.SetFieldString(column, value)
        elif isinstance(value, bytes):
            feature.SetFieldBinaryFromHexString(column, value.hex())
        elif isinstance(value, int):
            feature.SetFieldInteger64(column, value)
        else:
            feature.SetField(column, value)

    def _failure(self, reason: str) -> OutputError:
        return unwritable(self._path, reason)


def _own_column_options(table: Table, suffix: str) -> list[str]:
    """Names a database's key and geometry columns so that no field of the `table` is one."""
    taken = {name.lower() for name in table.fields}
    options = []
    for option, name in _OWN_COLUMNS[suffix].items():
        while name.lower() in taken:
            name += "_"
        options.append(f"{option}={name}")
    return options


def _safe_name(field: str, suffix: str) -> str:
    """GDAL writes a field's name into KML as it is, where these characters would be markup."""
    return re.sub('["<&]', "_", field) if suffix == ".kml" else field


def _new_column(layer: ogr.Layer, name: str, kind: type) -> int:
    """Adds a field and returns its index, which in KML comes after the format's own fields."""
    field_type, subtype = FIELD_TYPES[kind]
    definition = ogr.FieldDefn(name, field_type)
    definition.SetSubType(subtype)
    count = layer.GetLayerDefn().GetFieldCount()
    layer.CreateField(definition)
    is_new = layer.GetLayerDefn().GetFieldCount() > count
    return count if is_new else layer.GetLayerDefn().GetFieldIndex(name)


def _delete_layer(dataset: gdal.Dataset, name: str) -> None:
    names = [dataset.GetLayer(index).GetName().lower() for index in range(dataset.GetLayerCount())]
    if name.lower() in names:
        dataset.DeleteLayer(names.index(name.lower()))
