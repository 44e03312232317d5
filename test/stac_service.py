"""A STAC API and its files on loopback, shaped as Earth Search's and Planetary Computer's are."""

import json
import re
import time
from urllib.parse import parse_qs, urlsplit

import numpy as np
from osgeo import gdal
from scenery import GEOTRANSFORM, TRUTH, UTM, write_raster

from semilabel.core import Extent

SENTINEL = {"blue": "B02", "green": "B03", "red": "B04", "nir": "B08", "swir16": "B11"}
LANDSAT = ("blue", "green", "red", "nir08", "swir16")
# Of forest, urban and water, in those bands.
REFLECTANCE = np.array([[0] * 5, [2, 5, 3, 35, 15], [15, 16, 18, 22, 26], [5, 4, 3, 1, 1]]) / 100
MARGIN = 24
GROUND = np.pad(TRUTH, MARGIN, "edge")
WEST, NORTH = GEOTRANSFORM[0], GEOTRANSFORM[3]
SITE = Extent(WEST, NORTH - 600, WEST + 720, NORTH, UTM)
EXTENT = f"{SITE.west},{SITE.east},{SITE.south},{SITE.north} [{UTM}]"
NOWHERE, EVERYWHERE = np.s_[:0], np.s_[:]
LEFT, RIGHT = np.s_[:, :60], np.s_[:, 60:]


class Service:
    """`fault` may answer a request itself, and then returns True."""

    def __init__(self, server, folder):
        self.server, self.folder, self.url = server, folder, server.url
        self.items, self.page, self.method, self.delay = [], 50, "GET", 0
        self.token, self.sent, self.fault = None, 0, lambda request: False
        folder.mkdir()
        server.answer = self.answer

    @property
    def file_requests(self):
        return [each for each in self.server.requests if each.path.startswith("/files/")]

    def sentinel(self, date, cloud=NOWHERE, empty=NOWHERE, added=1000, tile="33TWK", **more):
        """`added` is what the pixels really hold, whatever the item states."""
        values = self._pixels(cloud, more.pop("brighter", 0)) * 10_000 + added
        quality = np.full(GROUND.shape, 4, np.uint8)
        quality[cloud], quality[empty], values[(slice(None), *np.index_exp[empty])] = 9, 0, 0
        by_code = more.pop("by_code", False)
        layers = {
            code if by_code else name: (code, layer.astype(np.uint16), 2 if code == "B11" else 1)
            for (name, code), layer in zip(SENTINEL.items(), values)
        }
        layers["SCL" if by_code else "scl"] = ("SCL", quality, 2)
        properties = {
            "platform": "Sentinel-2B" if by_code else "sentinel-2a",
            "s2:mgrs_tile" if by_code else "grid:code": tile if by_code else f"MGRS-{tile}",
            "s2:processing_baseline": "05.09",
        }
        stated = {} if by_code else {"scale": 0.0001, "offset": -0.1}
        return self._add("sentinel-2-l2a", date, layers, properties | more, stated)

    def landsat(self, date, cloud=NOWHERE):
        values = ((self._pixels(cloud, 0) + 0.2) / 2.75e-5).astype(np.uint16)
        quality = np.full(GROUND.shape, 21824, np.uint16)
        quality[cloud] = 22280
        layers = {name: (name, layer, 3) for name, layer in zip(LANDSAT, values)}
        layers["qa_pixel"] = ("QA_PIXEL", quality, 3)
        properties = {"platform": "landsat-9", "landsat:wrs_path": "190", "landsat:wrs_row": "029"}
        stated = {"scale": 2.75e-5, "offset": -0.2}
        return self._add("landsat-c2-l2", date, layers, properties, stated)

    def _pixels(self, cloud, brighter):
        noise = np.random.default_rng(len(self.items)).normal(0, 0.002, (5, *GROUND.shape))
        values = np.moveaxis(REFLECTANCE[GROUND], -1, 0) + noise + brighter
        values[(slice(None), *np.index_exp[cloud])] += 0.5
        return values.clip(0.001)

    def _add(self, collection, date, layers, properties, stated):
        name, assets = f"item{len(self.items)}", {}
        (self.folder / name).mkdir()
        for key, (code, layer, step) in layers.items():
            place = (WEST - 10 * MARGIN, 10 * step, 0, NORTH + 10 * MARGIN, 0, -10 * step)
            plain = write_raster("/vsimem/band.tif", layer[::step, ::step], geotransform=place)
            gdal.Translate(str(self.folder / name / f"{code}.tif"), plain, format="COG")
            band = {"nodata": int(code == "QA_PIXEL"), "spatial_resolution": 10 * step}
            assets[key] = {
                "href": f"{self.url}/files/{name}/{code}.tif",
                "raster:bands": [band | ({} if code in ("SCL", "QA_PIXEL") else stated)],
            }
        assets["emis"] = {"href": f"{self.url}/emis.tif", "raster:bands": [{"scale": 0.0001}]}
        assets["thumbnail"] = {"href": f"{self.url}/thumbnail.jpg"}
        self.items.append(
            {
                "type": "Feature",
                "id": name,
                "collection": collection,
                "bbox": [14.9, 45.1, 15.1, 45.2],
                "properties": {"datetime": f"{date}T10:00:00Z", "eo:cloud_cover": 50, **properties},
                "assets": assets,
            }
        )
        return self.items[-1]

    def answer(self, request):
        time.sleep(self.delay)
        parts = urlsplit(request.path)
        if self.fault(request):
            return
        if parts.path.endswith("/search"):
            self._search(request, json.loads(request.body or "{}") or parse_qs(parts.query))
        elif "/token/" in parts.path and self.token:
            request.send(json.dumps({"token": f"sig={self.token}"}).encode())
        elif self.token and parts.query != f"sig={self.token}":
            request.send(status=403)
        elif (file := self.folder / parts.path.removeprefix("/files/").lstrip("/")).is_file():
            self._send_part(request, file)
        else:
            request.send(status=404)

    def _search(self, request, terms):
        """It ignores every filter, and its last page is empty."""
        start = int(terms.get("next", [0])[0])
        after, url = start + self.page, self.url + urlsplit(request.path).path
        link = {"rel": "next", "href": f"{url}?next={after}"}
        if self.method == "POST":
            link |= {"href": url, "method": "POST", "merge": False, "body": {"next": [after]}}
        request.send(json.dumps({"features": self.items[start:after], "links": [link]}).encode())

    def _send_part(self, request, file):
        size, asked = file.stat().st_size, re.findall(r"\d+", request.headers.get("Range", ""))
        first, last = (int(asked[0]), min(int(asked[1]), size - 1)) if asked else (0, size - 1)
        with file.open("rb") as stream:
            stream.seek(first)
            content = stream.read(last + 1 - first)
        self.sent += len(content) * (request.command != "HEAD")
        headers = {"Content-Range": f"bytes {first}-{last}/{size}"} if asked else {}
        request.send(content, 206 if asked else 200, headers | {"Accept-Ranges": "bytes"})
