"""Real downloads' names, over made-up pixels: which files are bands, and which one masks them."""

import re
from datetime import date
from pathlib import Path

import numpy as np
import pytest
from scenery import VALUES, write_raster

from semilabel.core import Image
from semilabel.core.imagery.opening import open_image
from semilabel.core.imagery.products.known import described_layer, identify
from semilabel.core.imagery.products.names import date_in
from semilabel.core.imagery.products.paths import folders_above
from semilabel.core.runtime.feedback import Progress

LISTINGS = Path(__file__).parent / "listings"
CLOUD = np.indices(VALUES.shape[1:])[0] < 12
MSI = "coastal blue green red rededge1 rededge2 rededge3 nir nir08 nir09 swir16 swir22"
MSI_L1C, THEIA = MSI.replace("nir09", "nir09 cirrus"), MSI[8:].replace("nir09 ", "")
OLI = "coastal blue green red nir08 swir16 swir22"
OLI_CIRRUS = OLI.replace("nir08", "nir08 cirrus")
MODIS = "red nir08 blue green swir12 swir16 swir22"
TOA = "top-of-atmosphere reflectance"
# The bands of one date, their first date, their unit, and the mask's scheme.
EXPECTED = {
    "aws-s2-l1c": (MSI_L1C, "2022-03-17", TOA, "0 is clear"),
    "aws-s2-l2a": (MSI, "2022-01-26", "reflectance", "SCL"),
    "s2-l2a-safe": (MSI, "2022-01-26", "reflectance", "SCL"),
    "earth-search-c1": (MSI, "2024-04-22", "reflectance", "SCL"),
    "earth-search-cogs": (MSI, "2023-10-08", "reflectance", "SCL"),
    "landsat7-l1": (OLI[8:], "2010-01-09", "", "QA_PIXEL"),
    "landsat7-l2": (OLI[8:], "2010-01-09", "reflectance", "QA_PIXEL"),
    "landsat9-l1": (OLI_CIRRUS, "2022-01-29", "", "QA_PIXEL"),
    "landsat9-l2": (OLI, "2022-01-29", "reflectance", "QA_PIXEL"),
    "hls-l30": (OLI_CIRRUS, "2020-07-27", "reflectance", "HLS Fmask"),
    "hls-s30": (MSI_L1C, "2020-04-26", "reflectance", "HLS Fmask"),
    "hls-super": (OLI[8:], "2023-06-09", "reflectance", "HLS Fmask"),
    "appeears-hls": ("coastal", "2013-04-21", "reflectance", ""),
    "browser-s2-colons": ("red nir swir16", "2023-01-10", "", ""),
    "browser-s2-undated": (MSI, "None", "", ""),
    "theia": (THEIA, "2017-08-23", "reflectance", ""),
    "theia-with-masks": ("blue green red swir16 swir22", "2016-09-28", "reflectance", "0 is clear"),
    "sits-s2": ("blue nir08 swir16", "2020-10-26", "reflectance", ""),
    "sits-modis": ("ndvi", "2013-09-14", "", ""),
    "planet-scene": (
        "coastal blue green05 green yellow red rededge nir",
        "2023-07-05",
        "reflectance",
        "0 is clear",
    ),
    "s1-hyp3": ("vv vh", "2023-05-20", "decibels", ""),
    "s1-opera": ("vv vh", "2023-05-20", "decibels", ""),
    "modis-appeears": (MODIS, "2023-05-17", "reflectance", "MODIS state"),
    "aster": ("green red nir08 swir16", "2005-05-20", "reflectance", ""),
    "pleiades": ("red green blue nir", "2023-05-20", "", ""),
    "worldview": ("blue green red nir", "2014-06-20", "", ""),
    "ee-download-s2": ("B2 B3 B4 B8 B11 B12", "None", "", ""),
}


def layers_for(name, number):
    """What a file or band of this name would hold."""
    ground = np.roll(VALUES[number % 4], number, axis=1)
    kinds = {
        "SCL": np.uint8([np.where(CLOUD, 9, 4)]),
        "QA_PIXEL": np.uint16([np.where(CLOUD, 22280, 21824)]),
        "(?i)fmask": np.uint8([np.where(CLOUD, 66, 64)]),
        "state_500m": np.uint16([np.where(CLOUD, 1033, 72)]),
        "_V[VH]": np.float32([ground / 1000]),
        "^AST_": ground[None] * 2,
        "IMG_PHR1A_MS|M2AS.*TIF": VALUES,
        "CLASSI_B00": np.uint8([CLOUD, CLOUD & False, ~CLOUD]),
        "CLM_": np.uint8([CLOUD * 3]),
        "udm2": np.uint8([~CLOUD, *[CLOUD & False] * 4, CLOUD, CLOUD + 90, CLOUD * 2]),
        "TCI\\.|PVI|preview|color|L2A_NDVI|jpe?g$": np.uint8(VALUES[:3]),
        "8b": np.vstack([VALUES, VALUES + 1]) * 20,
        "^L[CE]0|SR_B": ground[None] * 100 + 8000,
    }
    return next((v for pattern, v in kinds.items() if re.search(pattern, name)), ground[None] * 20)


@pytest.mark.parametrize("listing", EXPECTED)
def test_a_download(tmp_path, listing):
    for number, name in enumerate((LISTINGS / f"{listing}.txt").read_text().splitlines()):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if re.search(r"(?i)\.(tiff?|jp2|jpe?g)$", name):
            step = 6 if "60m" in name else 2 if re.search("20m|_R2", name) else 1
            values = layers_for(path.name, number)[:, ::step, ::step].copy()
            if values.dtype == np.uint16 and listing in ("s2-l2a-safe", "earth-search-c1"):
                values += 1000
            write_raster(path, values, geotransform=(5e5, 10 * step, 0, 5e6, 0, -10 * step))
        else:
            path.write_text("not a raster")
    stack = open_image(Image([tmp_path]), Progress())
    kinds, day, unit, scheme = EXPECTED[listing]
    first = [band for band in stack.bands if band.date == stack.bands[0].date]
    assert sorted(band.common_name for band in first) == sorted(kinds.split())
    assert {(str(band.date), band.unit) for band in first} == {(day, unit)}
    assert {row.scheme for row in stack.acquisitions[0].quality} == {scheme} - {""}
    hidden = np.isnan(stack.read(stack.grid.window).values[0])
    assert np.array_equal(hidden, CLOUD & bool(scheme))


@pytest.mark.parametrize(
    ("listing", "count", "scheme"),
    [
        ("ee-s2-sr-bands", 12, "SCL"),
        ("ee-lc08-l2-bands", 8, "QA_PIXEL"),
        ("ee-lc08-toa-bands", 11, "QA_PIXEL"),
        ("ee-hlss30-bands", 13, "HLS Fmask"),
    ],
)
def test_an_earth_engine_export(tmp_path, listing, count, scheme):
    names = (LISTINGS / f"{listing}.txt").read_text().split()

    def name_bands(dataset):
        for number, name in enumerate(names, 1):
            dataset.GetRasterBand(number).SetDescription(name)

    values = np.uint16([layers_for(name, number)[0] for number, name in enumerate(names)])
    path = write_raster(tmp_path / "export.tif", values, edit=name_bands)
    stack = open_image(Image([path]), Progress())
    assert [band.own_name for band in stack.bands] == [
        name for name in names if re.fullmatch(r"(S[RT]_)?B\d+A?", name)
    ]
    assert len(stack.bands) == count
    assert [row.scheme for row in stack.acquisitions[0].quality] == [scheme]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x_20240229T101010_y", date(2024, 2, 29)),
        ("2024_05_31", date(2024, 5, 31)),
        ("MOD13Q1.A2020366.h18v04", date(2020, 12, 31)),
        ("doy2023001", date(2023, 1, 1)),
        ("tiles/33/T/WK/2023/6/5/0", date(2023, 6, 5)),
        ("20230229", None),
        ("2023-0520", None),
        ("tile_120230520", None),
    ],
)
def test_dates(text, expected):
    assert date_in(text) == expected


@pytest.mark.parametrize(
    "name",
    [
        "red_river_dem",
        "distance_to_road",
        "slope_angle",
        "cloud_free_mosaic",
        "qa_qatar_2020",
        "sat",
        "montreal_QC",
        "chm_point_cloud",
    ],
)
def test_everyday_words_in_a_files_name_say_nothing(name):
    assert not identify(f"/data/{name}.tif").layer.is_known


@pytest.mark.parametrize("description", ["B4_median", "red stddev", "0_B4", "Pauli red"])
def test_a_description_that_says_more_is_no_common_name(description):
    assert described_layer(description).name == ""


def test_a_urls_query_is_no_part_of_the_name():
    query = "?st=2020-01-01&sig=B08_SCL/x.tif"
    for path in (
        f"/vsicurl/https://host/S2A_33TWK_20230605_0_L2A/B04.tif{query}",
        "/vsicurl?max_retry=3&url=https%3A%2F%2Fhost%2FS2A_33TWK_20230605_0_L2A%2FB04.tif",
    ):
        found = identify(path)
        assert (found.layer.name, found.origin.date) == ("red", date(2023, 6, 5))


@pytest.mark.parametrize(
    "root", ["/vsicurl/https://host:8080", "https://host", "/vsis3/bucket", "/vsizip//vsigs/bucket"]
)
def test_a_search_for_metadata_ends_at_the_host_or_bucket(root):
    assert folders_above(f"{root}/a/B04.tif") == [f"{root}/a", root]
