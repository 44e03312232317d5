"""A legend as GDAL keeps it with a raster: attribute table, colour table and category names."""

from __future__ import annotations

import json
from dataclasses import asdict

from osgeo import gdal

from ..legend import LabelDigests, Legend, MapClass, Provenance, hex_color, tidy

_CLUSTERS_KEY = "SEMILABEL_CLUSTERS"
_TRAINING_KEYS = ("SEMILABEL_TRAINING_CRS", "SEMILABEL_TRAINING_STEP", "SEMILABEL_TRAINING")
_PROVENANCE_KEY = "SEMILABEL_PROVENANCE"
_RGB_USAGES = (gdal.GFU_Red, gdal.GFU_Green, gdal.GFU_Blue)
_LABEL_COLUMN = "Label"


def write_legend(dataset: gdal.Dataset, legend: Legend) -> None:
    """Stores `legend` with an open raster, so that it can be read back."""
    band = dataset.GetRasterBand(1)
    table = gdal.RasterAttributeTable()
    table.CreateColumn("Value", gdal.GFT_Integer, gdal.GFU_MinMax)
    table.CreateColumn("Class", gdal.GFT_String, gdal.GFU_Name)
    for name, usage in zip(("Red", "Green", "Blue"), _RGB_USAGES):
        table.CreateColumn(name, gdal.GFT_Integer, usage)
    table.CreateColumn(_LABEL_COLUMN, gdal.GFT_String, gdal.GFU_Generic)
    table.SetRowCount(len(legend))
    for row, each in enumerate(legend):
        for column, value in enumerate((each.code, each.name, *each.rgb, each.label)):
            table.SetValueAsString(row, column, str(value))
    band.SetDefaultRAT(table)
    # For wider types, QGIS would list all 65,536 entries of a colour table.
    if band.DataType == gdal.GDT_Byte:
        colors = gdal.ColorTable()
        names = [""] * (max(legend.codes) + 1)
        for each in legend:
            colors.SetColorEntry(each.code, each.rgb)
            names[each.code] = each.name
        band.SetColorTable(colors)
        band.SetCategoryNames(names)
    if legend.provenance.methods:
        dataset.SetMetadataItem(_PROVENANCE_KEY, json.dumps(asdict(legend.provenance)))
    if legend.clusters:
        dataset.SetMetadataItem(_CLUSTERS_KEY, "YES")
    training = legend.trained_on
    if training.digests:
        # In the default domain, GDAL's tools carry these into a cropped or warped copy.
        items = (training.crs, repr(training.step), " ".join(training.digests))
        for key, text in zip(_TRAINING_KEYS, items):
            dataset.SetMetadataItem(key, text)


def read_legend(dataset: gdal.Dataset) -> Legend:
    """The legend that is stored with a raster. Names and colours that it lacks are empty."""
    band = dataset.GetRasterBand(1)
    names = {code: name for code, name in enumerate(band.GetCategoryNames() or []) if name}
    palette = band.GetColorTable()

    def color(code: int) -> str:
        known = palette and code < palette.GetCount()
        return hex_color(palette.GetColorEntry(code)) if known else ""

    classes = {code: MapClass(code, tidy(name), color(code)) for code, name in names.items()}
    classes.update((each.code, each) for each in _table_classes(band.GetDefaultRAT()))
    clusters = dataset.GetMetadataItem(_CLUSTERS_KEY) == "YES"
    crs, step, digests = (dataset.GetMetadataItem(key) or "" for key in _TRAINING_KEYS)
    training = LabelDigests(crs, float(step or 1), tuple(digests.split()))
    provenance = Provenance(**json.loads(dataset.GetMetadataItem(_PROVENANCE_KEY) or "{}"))
    return Legend(tuple(classes[code] for code in sorted(classes)), clusters, training, provenance)


def _table_classes(table: gdal.RasterAttributeTable | None) -> list[MapClass]:
    if table is None:
        return []
    columns = range(table.GetColumnCount())
    texts = [column for column in columns if table.GetTypeOfCol(column) == gdal.GFT_String]
    if not texts:
        return []
    named_value = [column for column in columns if table.GetNameOfCol(column).lower() == "value"]
    marked = [table.GetColOfUsage(usage) for usage in (gdal.GFU_MinMax, gdal.GFU_Min)]
    value = next((column for column in marked + named_value if column >= 0), None)
    name = table.GetColOfUsage(gdal.GFU_Name)
    binned, first_code, _ = table.GetLinearBinning()
    rgb = [table.GetColOfUsage(usage) for usage in _RGB_USAGES]
    labels = [column for column in texts if table.GetNameOfCol(column) == _LABEL_COLUMN]
    name_column = name if name >= 0 else texts[0]
    classes = []
    for row in range(table.GetRowCount()):
        if value is not None:
            code = table.GetValueAsInt(row, value)
        elif binned:
            code = row + int(first_code)
        else:
            code = row
        class_name = tidy(table.GetValueAsString(row, name_column))
        color = ""
        if min(rgb) >= 0:
            color = hex_color([table.GetValueAsInt(row, column) % 256 for column in rgb])
        label = tidy(table.GetValueAsString(row, labels[0])) if labels else ""
        classes.append(MapClass(code, class_name, color, label))
    return classes
