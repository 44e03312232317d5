"""Products with their publishers' file names and encodings, made from the sample's real pixels."""

from pathlib import Path

import numpy as np
from osgeo import gdal
from scenery import SAMPLES, UTM, labels, point, read, write_raster

ROWS, COLUMNS = 96, 120
REAL = read(SAMPLES / "landsat.tif")[:, 150 : 150 + ROWS, 150 : 150 + COLUMNS].astype(int)
MSI = ["B01", "B02", "B03", "B04", "B05", "B06", "B07", "B08", "B8A", "B09", "B10", "B11", "B12"]
METRES = dict(zip(MSI, [60, 10, 10, 10, 20, 20, 20, 10, 20, 60, 60, 20, 20]))
CLEAR = np.zeros((ROWS, COLUMNS), bool)

_BY_GREENNESS = np.argsort((REAL[3] - REAL[2])[::3, ::3], axis=None, kind="stable")
LABEL_ROWS = [
    (point(*3 * np.array(divmod(at, COLUMNS // 3))), name)
    for name, places in (("built", _BY_GREENNESS[:200:20]), ("green", _BY_GREENNESS[-200::20]))
    for at in places
]
LABELS = labels(LABEL_ROWS)


def cloud(top, left):
    """Lies on whole 60 m pixels."""
    mask = CLEAR.copy()
    mask[top : top + 24, left : left + 36] = True
    return mask


def ground(band, day):
    """Reflectance times 10,000, which differs by band and by date."""
    return REAL[band % 5] * (12 + band) + REAL[(band + day) % 5] * (day % 7) + 100


def coarse(values, metres):
    return values[..., :: metres // 10, :: metres // 10]


def spread_out(values, metres):
    return coarse(values, metres).repeat(metres // 10, axis=0).repeat(metres // 10, axis=1)


def save(path, values, metres=10, left=0, nodata=None):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    grid = (500000 + 10 * left, metres, 0, 5000000, 0, -metres)
    source = write_raster("/vsimem/band.tif", values, nodata, grid, UTM)
    lossless = ["REVERSIBLE=YES", "QUALITY=100"] * str(path).endswith(".jp2")
    gdal.Translate(str(path), source, creationOptions=lossless).FlushCache()


def sentinel(folder, day, clouds=CLEAR, level="L2A", baseline=509, tile="33TWK", part=(0, COLUMNS)):
    """Writes a SAFE folder, and returns it with the reflectance that it holds."""
    time, offset = f"202306{day:02}T100031", 1000 * (baseline >= 400)
    root = Path(folder, f"S2A_MSI{level}_{time}_N{baseline:04}_R122_T{tile}_{time}.SAFE")
    granule = root / "GRANULE" / f"{level}_T{tile}_A041826_{time}"
    scene, bands = f"T{tile}_{time}", []

    def add(name, values, metres):
        inner = f"R{metres}m/{scene}_{name}_{metres}m" if level == "L2A" else f"{scene}_{name}"
        save(
            granule / f"IMG_DATA/{inner}.jp2",
            coarse(values[..., slice(*part)], metres),
            metres,
            part[0],
        )

    for number, name in enumerate(MSI):
        if (level, name) != ("L2A", "B10"):
            stored = np.uint16(np.where(clouds, 9000, ground(number, day)) + offset)
            for metres in {METRES[name], 60} if level == "L2A" else [METRES[name]]:
                add(name, stored, metres)
            bands.append(spread_out(ground(number, day), METRES[name]))
    add("TCI", np.uint8(REAL[2::-1]), 10)
    if level == "L2A":
        add("AOT", np.uint16(REAL[0] % 7), 10)
        kinds = np.indices(CLEAR.shape)[0] // 6
        add(
            "SCL",
            np.uint8(
                np.where(
                    clouds,
                    np.take([3, 8, 9, 10], kinds % 4),
                    np.take([2, 4, 5, 6, 7, 11], kinds % 6),
                )
            ),
            20,
        )
    else:
        opaque = clouds & (np.indices(CLEAR.shape)[0] // 6 % 2 == 0)
        save(
            granule / "QI_DATA/MSK_CLASSI_B00.jp2",
            coarse(np.uint8([opaque, clouds & ~opaque, ~clouds]), 60),
            60,
        )
    tag = "BOA_ADD_OFFSET" if level == "L2A" else "RADIO_ADD_OFFSET"
    offsets = "".join(f'<{tag} band_id="{n}">-1000</{tag}>' for n in range(13) if offset)
    (root / f"MTD_MSI{level}.xml").write_text(
        f"<a><IMAGE_FILE>{scene}_B02</IMAGE_FILE>{offsets}</a>"
    )
    return root, np.where(clouds, np.nan, np.array(bands) / 1e4)


def landsat(folder, day, clouds=CLEAR, sensor="LC08"):
    scene, bands = f"{sensor}_L2SP_190028_202306{day:02}_20230701_02_T1", []
    for number in (1, 2, 3, 4, 5, 7) if sensor < "LC08" or sensor > "LC09" else range(1, 8):
        stored = np.uint16((np.where(clouds, 9000, ground(number, day)) / 1e4 + 0.2) / 2.75e-5)
        save(Path(folder, scene, f"{scene}_SR_B{number}.TIF"), stored, nodata=0)
        bands.append(stored * 2.75e-5 - 0.2)
    kinds = np.indices(CLEAR.shape)[0] % 4
    bad, good = (
        np.take([22280, 23888, 54596, 21762], kinds),
        np.take([21824, 21952, 30048, 21824], kinds),
    )
    save(
        Path(folder, scene, f"{scene}_QA_PIXEL.TIF"),
        np.uint16(np.where(clouds, bad, good)),
        nodata=1,
    )
    for extra in ("ST_B10", "QA_RADSAT", "SR_QA_AEROSOL"):
        save(Path(folder, scene, f"{scene}_{extra}.TIF"), np.uint16(REAL[0]))
    Path(folder, scene, f"{scene}_MTL.txt").write_text("END")
    return Path(folder, scene), np.where(clouds, np.nan, bands)


def hls(folder, day, clouds=CLEAR):
    scene, bands = f"HLS.L30.T33TWK.2023{151 + day}T094512.v2.0", []
    for number in (1, 2, 3, 4, 5, 9, 6, 7, 10, 11):
        stored = np.int16(np.where(clouds, 9000, ground(number, day)))
        save(Path(folder, scene, f"{scene}.B{number:02}.tif"), stored, nodata=-9999)
        bands += [stored / 1e4] * (number < 10)
    kinds = np.indices(CLEAR.shape)[0] % 3
    quality = np.where(clouds, np.take([66, 68, 72], kinds), np.take([64, 96, 144], kinds))
    save(Path(folder, scene, f"{scene}.Fmask.tif"), np.uint8(quality), nodata=255)
    save(Path(folder, scene, f"{scene}.SZA.tif"), np.uint16(REAL[0]))
    return Path(folder, scene), np.where(clouds, np.nan, bands)
