"""What a Sentinel-2 product keeps apart from its bands: their offsets, and the cloud mask."""

from __future__ import annotations

import posixpath
import re

from .paths import files_in, folders_above, read_text

# The order of the metadata's band_id.
_BAND_IDS = ("B1", "B2", "B3", "B4", "B5", "B6", "B7", "B8", "B8A", "B9", "B10", "B11", "B12")
_OFFSET = re.compile(r'<(?:BOA|RADIO)_ADD_OFFSET band_id="(\d+)">\s*([-\d.]+)')
_SCENE = re.compile(r"T\d\d[A-Z]{3}_\d{8}T\d{6}")
# The product's own file, or one of the subdatasets that GDAL makes of it.
_METADATA = re.compile(r"(?i)(?:SENTINEL2_\w+:)?(.*)/MTD_MSIL(?:1C|2A)\.xml(?::.*)?")
_DEEPEST_BAND = 5  # X.SAFE/GRANULE/name/IMG_DATA/R10m
_MASK_FOLDERS = ("R20m", "R60m", "QI_DATA", "qi", "MASKS")
# The folders of a product's own layout, out of which a search for its mask may climb.
_INNER_FOLDER = re.compile(r"(?i)R\d\dm|IMG_DATA")


def product_folder(source: str) -> str | None:
    """The folder of the product whose metadata `source` is."""
    found = _METADATA.fullmatch(source)
    return found[1] if found else None


def declared_offsets(band_file: str) -> dict[str, float] | None:
    """By plain code, what the product's metadata adds to stored values. None if there is none."""
    scene = _SCENE.search(posixpath.basename(band_file))
    for folder in folders_above(band_file)[:_DEEPEST_BAND] if scene else ():
        for level in ("L2A", "L1C"):
            metadata = read_text(f"{folder}/MTD_MSI{level}.xml")
            if scene and scene[0] in metadata:
                stated = {int(band): float(value) for band, value in _OFFSET.findall(metadata)}
                return {name: stated.get(number, 0) for number, name in enumerate(_BAND_IDS)}
    return None


def files_near(band_file: str) -> list[str]:
    """The files beside a band, and those in the folders in which products keep their masks."""
    folders = []
    for folder in folders_above(band_file):
        folders += [folder, *(f"{folder}/{name}" for name in _MASK_FOLDERS)]
        if not _INNER_FOLDER.fullmatch(posixpath.basename(folder)):
            break
    return [path for folder in dict.fromkeys(folders) for path in files_in(folder)]
