"""Joins maps of one model into a styled virtual raster."""

from __future__ import annotations

import os
from collections.abc import Sequence

from osgeo import gdal

from ..inputs import FilePath
from ..legend import Legend
from ..mapping.stored_legend import write_legend
from ..output.publishing import Outputs
from ..output.styles import class_style
from ..output.virtual_raster import save_virtual_raster
from ..runtime.errors import OutputError
from ..runtime.gdal_errors import raising
from ..runtime.running import running
from ..runtime.translation import tr


def write_mosaic(maps: Sequence[FilePath], path: FilePath, legend: Legend) -> None:
    """Writes the VRT `path`, which shows `maps` side by side with `legend`.

    Example:
        write_mosaic(["west-map.tif", "east-map.tif"], "map.vrt", load_model("model.json").legend)
    """

    def failure(reason: str) -> OutputError:
        return OutputError(
            tr("Cannot join the maps in “{path}” ({reason}). They must share a CRS.").format(
                path=path, reason=reason
            )
        )

    sources = list(dict.fromkeys(map(os.path.abspath, maps)))
    with running(None) as progress, Outputs(sources, progress) as outputs:
        staged = outputs.stage(path, (".vrt",))
        with raising(failure):
            mosaic = gdal.BuildVRT("", sources)
        if mosaic is None or len(mosaic.GetFileList()) < len(sources):  # GDAL skips a misfit
            raise failure(tr("one cannot be read, or does not fit the others"))
        write_legend(mosaic, legend)
        save_virtual_raster(mosaic, staged, path)
        staged.with_suffix(".qml").write_text(class_style(legend), encoding="utf-8")
