"""Lists the files that a user's inputs stand for: those in folders, archives and containers."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from osgeo import gdal

from ...inputs import Raster
from ...runtime.errors import ImageError
from ...runtime.gdal_errors import gdal_failures
from ...runtime.translation import tr
from ..products.cubes import container_of
from ..products.known import identify
from ..products.paths import files_in_archive, files_under, is_archive, normalised
from ..products.product import Identity
from ..products.sentinel2 import product_folder
from ..products.tags import read_tag
from ..reading.reader import RasterReader, open_raster, unreadable
from ..reading.readers import Readers
from .layers import files_of_earlier_layer, is_ours, table_of_layer
from .saved_items import files_of_items

_RASTER = re.compile(r"(?i)\.(tiff?|jp2|img|vrt|nc|bsq|bil|bip|dat|hdf|h5|jpe?g|png|ecw|sid)$")
_SIDE_FILE = re.compile(
    r"(?i)(\.(txt|xml|xsd|xsl|json|yaml|html|gml|safe|qml|prj|tfw|hdr|ovr|md5|sha1)|/[^./]+)$"
)
_UNFINISHED = re.compile(r"(?i)\.(part|partial|crdownload|incomplete)$")
_COORDINATES = re.compile(r"(?i)[:/](lat|lon|latitude|longitude|\w+_(bnds|bounds))$")


@dataclass(frozen=True)
class Listed:
    """A file, and the `folder` or archive in which it was found, unless the user named it.

    `readers` is empty where it cannot be opened, and `problem` then says why.
    """

    raster: Raster
    readers: Sequence[RasterReader]
    folder: str = ""
    problem: ImageError | None = None
    identity: Identity = Identity()  # noqa: RUF009 - it is immutable


def list_files(rasters: Sequence[Raster], readers: Readers) -> list[Listed]:
    """Each file once, in the order given. A file that the user named must open."""
    listed: dict[str, Listed] = {}
    paths = [normalised(os.fspath(raster.path)) for raster in rasters]
    # Beside its own rasters, an item is only a product's metadata.
    with_rasters = {os.path.dirname(path) for path in paths if _RASTER.search(path)}
    for raster, path in zip(rasters, paths):
        linked = {} if os.path.dirname(path) in with_rasters else files_of_items(path)
        of_items = [
            replace(_opened(Raster(source, asset.name), "", readers), identity=asset.identity)
            for source, asset in linked.items()
        ]
        for each in of_items or _files_of(raster, readers):
            key = repr((normalised(os.fspath(each.raster.path)), each.raster.open_options))
            if key not in listed or not each.folder:
                listed[key] = each
    found = list(listed.values())
    for each in found:
        # Those who select all of a product's files also select its metadata.
        is_side_file = _SIDE_FILE.search(os.fspath(each.raster.path)) and len(found) > 1
        is_there = gdal.VSIStatL(os.fspath(each.raster.path)) if each.problem else None
        if each.problem and not each.folder and not (is_side_file and is_there):
            raise each.problem
    return found


def is_read_through(sources: Sequence[str], path: Path) -> bool:
    """Whether an existing file is imagery that `sources` lead to: in a folder, or as a mask."""
    near = {Path(os.path.realpath(each)) for each in sources}
    folders = filter(None, map(product_folder, sources))
    near |= {Path(os.path.realpath(folder)) for folder in folders}
    for source in sources:
        layer = table_of_layer(source)
        listed = [row.path for row in layer.rows] if layer else files_of_earlier_layer(source)
        near |= {Path(os.path.realpath(each)) for each in listed}
    identity = identify(path.as_posix())
    is_mask = identity.origin.product and identity.layer.mask
    is_near = not near.isdisjoint([path, *path.parents]) or is_mask
    with gdal_failures():
        dataset = gdal.OpenEx(str(path), gdal.OF_RASTER) if is_near else None
        return dataset is not None and not (dataset.RasterCount and is_ours(dataset))
    return False


def _files_of(raster: Raster, readers: Readers) -> Iterator[Listed]:
    source = normalised(os.fspath(raster.path))
    if os.path.isdir(source) and not _is_raster(source):
        paths = files_under(source)
    elif is_archive(source):
        paths = files_in_archive(source)
        if not paths:
            raise unreadable(raster, tr("the archive is damaged or empty"))
    elif folder := product_folder(source):
        paths = files_under(folder)
    else:
        paths = files_of_earlier_layer(source)
        if not paths:
            yield _opened(replace(raster, path=source), "", readers)
            return
    found = list(_found_among(paths, source, readers))
    if not found and not _is_raster(source):
        raise ImageError(
            tr("“{folder}” holds no raster. Choose the folder that has the image's files.").format(
                folder=source
            )
        )
    yield from found or [_opened(raster, "", readers)]


def _found_among(paths: Sequence[str], folder: str, readers: Readers) -> Iterator[Listed]:
    # Unpacked files come first, since they are the quicker to read.
    for path in sorted(paths, key=is_archive):
        if _RASTER.search(path):
            yield _opened(Raster(path), folder, readers)
        elif is_archive(path) and (inner := files_in_archive(path)):
            yield from _found_among(inner, folder, readers)
        elif is_archive(path) or _UNFINISHED.search(path):
            problem = unreadable(Raster(path), tr("it is damaged, or only partly downloaded"))
            yield Listed(Raster(path), [], folder, problem)


def _opened(raster: Raster, folder: str, readers: Readers) -> Listed:
    try:
        dataset = open_raster(raster)
        parts = [] if dataset.RasterCount else [name for name, _ in dataset.GetSubDatasets()]
        variables = [
            replace(raster, path=part, name=raster.title)
            for part in parts
            if not _COORDINATES.search(part)
        ]
        opened = [readers.of(each) for each in variables or [raster]]
    except ImageError as error:
        return Listed(raster, [], folder, error.with_traceback(None))
    identity = read_tag(dataset) or identify(container_of(os.fspath(raster.path)))
    return Listed(raster, opened, folder, identity=identity)


def _is_raster(folder: str) -> bool:
    """Whether a folder or an archive is itself a raster, as Zarr and ArcInfo grids are."""
    with gdal_failures():
        dataset = gdal.OpenEx(folder, gdal.OF_RASTER)
        return dataset is not None and dataset.GetDriver().ShortName not in ("SENTINEL2", "SAFE")
    return False
