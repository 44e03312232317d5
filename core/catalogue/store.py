"""Copies the site's part of each remote file into a local folder, once."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import astuple
from functools import partial
from pathlib import Path

from osgeo import gdal

from ..geometry.grid import Grid, Window, footprint
from ..imagery.products.stac import SAFE_DRIVERS, Asset, Item
from ..imagery.products.tags import write_tag
from ..imagery.table.band_table import grouped
from ..output.publishing import unwritable
from ..runtime.feedback import Progress
from ..runtime.gdal_closing import close, closing
from ..runtime.gdal_errors import gdal_failures, gdal_settings_changed, raising
from ..runtime.helper_threads import HelperThreads
from ..runtime.network import gdal_settings, gdal_source, open_url
from ..runtime.retrying import host_of
from ..runtime.translation import tr
from .client import FORBIDDEN, RequestError, patiently
from .signing import Signer
from .site import Site

# Downloads wait for the network, not for a core.
_CONNECTIONS = 16
# After so many scenes in a row, waiting for the rest could take hours.
_MOST_UNANSWERED = 8
_PIECE_PIXELS = 2048
_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+", b"\0\0\0\x0c")  # TIFF, BigTIFF, JPEG 2000


def folder_name(*identity: object) -> str:
    """A digest of `identity` in letters alone, so that it is never read as a date or a tile."""
    digest = hashlib.sha256(repr(identity).encode()).digest()
    return "".join(chr(ord("a") + byte % 26) for byte in digest[:12])


def grid_of(dataset: gdal.Dataset) -> Grid:
    """The size, geotransform and CRS of `dataset`."""
    size = dataset.RasterYSize, dataset.RasterXSize
    return Grid(dataset.GetGeoTransform(), *size, dataset.GetProjection())


class Store:
    """A folder of fetched files. One whose pixels can all be read is not fetched again."""

    def __init__(self, folder: Path, site: Site, signer: Signer) -> None:
        self.folder = folder
        self._site = site
        self._signer = signer
        self.fetched: list[Path] = []
        self._helpers = HelperThreads(_CONNECTIONS)

    def path(self, item: Item, asset: Asset) -> Path:
        """Where the asset is kept. The same item from another service may be stored otherwise."""
        identity = item.id, item.assets[0].href.partition("?")[0], astuple(self._site.extent)
        return self.folder / f"{item.title}_{folder_name(*identity)}" / asset.name

    def fetch(self, wanted: Sequence[tuple[Item, Asset]], progress: Progress) -> dict[Item, str]:
        """Returns why an item failed, for those that did. An item's first asset must come first.

        An item that turns out to miss the site gets no file.
        """
        failures: dict[Item, str] = {}
        unanswered: set[Item] = set()  # since the last success

        def fetch_asset(item: Item, asset: Asset, settings: Mapping[str, str]) -> None:
            try:
                if item not in failures:
                    with gdal_settings_changed(settings):
                        self._fetch(item, asset, progress)
                    unanswered.clear()
            except RequestError as error:
                failures[item] = str(error)
                if error.is_outage:
                    unanswered.add(item)
                if len(unanswered) >= _MOST_UNANSWERED:
                    raise

        missing = [(item, asset) for item, asset in wanted if not _is_whole(self.path(item, asset))]
        with ExitStack() as running:
            by_host = {}
            for host, own in grouped(missing, lambda each: host_of(each[1].url)).items():
                by_host[host] = running.enter_context(gdal_settings(own[0][1].url))
                # GDAL 3.3 has one set of options for all threads, which none may take away early.
                running.enter_context(gdal_settings_changed(by_host[host]))
                self._check_access(*own[0], progress)
            self._helpers = running.enter_context(HelperThreads(_CONNECTIONS))
            for item, asset in missing:
                self._helpers.start(partial(fetch_asset, item, asset, by_host[host_of(asset.url)]))
            for done in self._helpers.serve():
                progress.advance(done)
        return failures

    def _check_access(self, item: Item, asset: Asset, progress: Progress) -> None:
        """One request shows a refused login or certificate, before GDAL makes many."""
        if asset.url:
            with suppress(RequestError):
                url = self._signer.signed(asset.url, item.collection)
                patiently(partial(_first_bytes, url), url, progress)

    def _fetch(self, item: Item, asset: Asset, progress: Progress) -> None:
        if not asset.url:
            raise RequestError(
                tr(
                    "Its link is not http(s) or a bucket, so it was not followed. "
                    "A saved item of local files can be the image itself."
                )
            )
        refused = ""
        while True:
            sign = partial(self._signer.signed, asset.url, item.collection, refused)
            url = self._helpers.on_own_thread(sign)
            try:
                return patiently(partial(self._copy, url, item, asset, progress), url, progress)
            except RequestError as error:
                if refused or error.status not in FORBIDDEN:
                    raise
                refused = url

    def _copy(self, url: str, item: Item, asset: Asset, progress: Progress) -> None:
        source = gdal_source(url)
        remote = None
        with gdal_failures():
            remote = gdal.OpenEx(source, gdal.OF_RASTER, allowed_drivers=list(SAFE_DRIVERS))
        if remote is None:
            raise self._why_unread(url)
        grid = grid_of(remote)
        if not grid.crs:
            raise RequestError(tr("Its file has no CRS."))
        if asset == item.assets[0]:
            window = self._site.window_on(grid)
        else:  # the same ground as the first, whose pixels may be larger
            with closing(gdal.Open(str(self.path(item, item.assets[0])))) as first:
                window = footprint(grid_of(first), grid)
        if window.size:
            self._save(remote, url, window, self.path(item, asset), asset, progress)
        elif asset != item.assets[0]:
            raise RequestError(tr("Its files lie in different places."))

    def _save(
        self,
        remote: gdal.Dataset,
        url: str,
        window: Window,
        path: Path,
        asset: Asset,
        progress: Progress,
    ) -> None:
        """Saves `window` at `path`, without the remote file's own metadata, which is untrusted."""
        unfinished = path.with_name(f".{path.name}.part")
        band = remote.GetRasterBand(1)
        grid = grid_of(remote).cropped(window)
        local = None
        nodata = asset.nodata if band.GetNoDataValue() is None else band.GetNoDataValue()
        options = ["TILED=YES", "COMPRESS=DEFLATE", "ZLEVEL=1", "PREDICTOR=2", "BIGTIFF=IF_SAFER"]
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise unwritable(self.folder, error.strerror) from error
        try:
            with raising(lambda reason: unwritable(path, reason)):
                local = gdal.GetDriverByName("GTiff").Create(
                    str(unfinished), grid.columns, grid.rows, 1, band.DataType, options
                )
                local.SetGeoTransform(grid.geotransform)
                local.SetProjection(grid.crs)
                write_tag(local, asset.identity)
                if nodata is not None:
                    local.GetRasterBand(1).SetNoDataValue(nodata)
                if asset.scaling:
                    local.GetRasterBand(1).SetScale(asset.scaling[0])
                    local.GetRasterBand(1).SetOffset(asset.scaling[1])
                for piece in grid.window.tiles(_PIECE_PIXELS):
                    progress.check()
                    values = None
                    with gdal_failures() as failures:
                        values = band.ReadAsArray(*piece.moved(window.row, window.column).box)
                    if failures or values is None:
                        raise self._why_unread(url)
                    local.GetRasterBand(1).WriteArray(values, piece.column, piece.row)
                    local.FlushCache()
                    band.FlushCache()
                close(local)
                local = None
            os.replace(unfinished, path)
            self.fetched.append(path)
        finally:
            close(local)
            local = None
            unfinished.unlink(missing_ok=True)

    def _why_unread(self, url: str) -> Exception:
        """GDAL does not tell a busy service from a dead link, so ask once more. That may raise."""
        gdal.VSICurlPartialClearCache(gdal_source(url))
        status, start = self._helpers.on_own_thread(partial(_first_bytes, url))
        if start not in _SIGNATURES:
            return RequestError(tr("Its file is neither GeoTIFF nor JPEG 2000."))
        if status != 206:
            text = tr("{host} does not serve parts of files. Download the scene whole.")
            return RequestError(text.format(host=host_of(url)))
        return ConnectionResetError(tr("the file is damaged, or its transfer broke off"))


def _is_whole(path: Path) -> bool:
    if not path.exists():
        return False
    with gdal_failures() as failures, closing(gdal.Open(str(path))) as dataset:
        if dataset is not None:
            dataset.GetRasterBand(1).Checksum()
    return not failures


def _first_bytes(url: str) -> tuple[int, bytes]:
    with open_url(url, headers={"Range": "bytes=0-3"}) as reply:
        return reply.status, reply.read(4)
