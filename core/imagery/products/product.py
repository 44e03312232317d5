"""The table that a product's module fills in, from its publisher's documents."""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from ..table.band_table import NAME, OPTICAL
from ..table.quality import Scheme
from .layer import BAND_CODE, FLAG, THERMAL, Layer, band_layer
from .names import find_words, telling_words

Json = Mapping[str, Any]
# A tile of the military grid, as Sentinel-2 and HLS name it.
MGRS_TILE = r"t(\d\d[a-z]{3})|(\d\d?[c-x][a-z]{2})"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


@dataclass(frozen=True)
class Origin:
    """The scene that a file is part of. Each field is empty where it is not known.

    Attributes:
        level: of processing: 1 before the atmosphere is corrected for, and 2 after.
        download: the name of the folder that it came in.
        offset: where a product's scenes differ in it, the offset that is stated, by that `basis`.
        usual_offset: the one that its publisher uses, if none is stated.
        unit: where a product's scenes differ in it, that which is stated.
        is_rescaled: whether a service has stretched its values to fit their type.
    """

    product: Product | None = None
    date: datetime.date | None = None
    tile: str = ""
    level: int = 0
    download: str = ""
    offset: float | None = None
    basis: str = NAME
    usual_offset: float | None = None
    unit: str = ""
    is_rescaled: bool = False


@dataclass(frozen=True)
class Identity:
    """What a file is: its `origin`, and its `layer` if it has just one."""

    origin: Origin = Origin()
    layer: Layer = field(default_factory=Layer)


@dataclass(frozen=True, eq=False)
class Product:
    """How a product names and stores its files.

    Patterns are regular expressions for whole words, in lower case.

    Attributes:
        credit: what a report says of its makers, with {years} for those of the scenes.
        scenes: patterns of a scene's name. The groups Y or y, m or month, and d give its date.
        signature: whether these band descriptions can only be its own.
        collections: the pattern of its STAC items' collection, id and platform.
        tile, levels: patterns of the tile, and of each level, in a scene's name.
        code, bands: the pattern of a band's code, and the common name of each plain code.
        stacks: for a file of so many bands, their names.
        masks, extras: by the pattern of a layer's name.
        scale, offset, fill: a value is `stored * scale + offset`, unless `fill` is stored.
        offsets: where scenes differ in their offset, all those that they can have.
        units: those of the values, by level.
        encodes_stacks: whether a file of several bands is stored in that way too.
        in_names, in_item: add to an origin what only this product's names or items say.
        offsets_beside: by plain code, those in the metadata beside a band's file, if it has any.
        mask_folders: for a band's file, where its mask may lie.
    """

    name: str
    credit: str = ""
    scenes: Sequence[str] = ()
    signature: Callable[[Sequence[str]], bool] | None = None
    collections: str = ""
    tile: str = ""
    levels: Mapping[int, str] = field(default_factory=dict)
    level_names: Mapping[int, str] = field(default_factory=dict)
    kind: str = OPTICAL
    code: str = BAND_CODE
    bands: Mapping[str, str] = field(default_factory=dict)
    stacks: Mapping[int, Sequence[str]] = field(default_factory=dict)
    masks: Mapping[str, Layer] = field(default_factory=dict)
    scheme: Scheme | None = None
    extras: Mapping[str, str] = field(default_factory=dict)
    scale: float = 1
    offset: float = 0
    offsets: Sequence[float] = ()
    fill: float | None = None
    units: Mapping[int, str] = field(default_factory=dict)
    encodes_stacks: bool = False
    in_names: Callable[[Origin, str], Origin] | None = None
    in_item: Callable[[Origin, Json], Origin] | None = None
    offsets_beside: Callable[[str], Mapping[str, float] | None] | None = None
    mask_folders: Callable[[str], Sequence[str]] | None = None

    def scene_in(self, name: str) -> re.Match[str] | None:
        """Where a `name` in lower case has one of its scenes."""
        return next(filter(None, (find_words(each, name) for each in self.scenes)), None)

    def layer(self, name: str) -> Layer:
        """What the file or the band of this `name` holds."""
        words = telling_words(name)
        band = band_layer(words, self.code)
        for pattern, mask in self.masks.items():
            if find_words(pattern, words) and (mask.mask == FLAG or not band.code):
                return mask
        for pattern, extra in self.extras.items():
            if find_words(f"({pattern})$", words):
                return Layer(extra=extra)
        # It knows its codes better than a word does: Landsat's "NIR" is nir08.
        if band.plain_code in self.bands and band.name != THERMAL:
            return replace(band, name=self.bands[band.plain_code])
        return band

    def level_in(self, names: Sequence[str]) -> int:
        """The processing level in the first of `names` that shows one, or 0."""
        for name in names:
            for level, pattern in self.levels.items():
                if find_words(pattern, name):
                    return level
        return 0

    def tile_in(self, name: str) -> str:
        """The tile that `name` shows, in capitals, or ""."""
        found = find_words(self.tile, name) if self.tile else None
        if not found:
            return ""
        tile = next(filter(None, found.groups()))
        return tile.upper().replace("/", "")


def numbered_bands(*names: str) -> dict[str, str]:
    """The `names` of B1, B2 and so on."""
    return {f"B{number}": name for number, name in enumerate(names, 1)}


def date_of_scene(scene: re.Match[str]) -> datetime.date | None:
    """The date in the named groups of a `scene`'s match, if its pattern has any."""
    parts = scene.groupdict()
    if "d" in parts:
        with suppress(ValueError):
            year = int(parts["Y"]) if "Y" in parts else 2000 + int(parts["y"])
            month = int(parts["m"]) if "m" in parts else _MONTHS.index(parts["month"]) + 1
            return datetime.date(year, month, int(parts["d"]))
    return None


def first_property(properties: Json, keys: Sequence[str], pattern: str) -> str:
    """The first match of `pattern` in one of a STAC item's `properties`, or ""."""
    found = (re.search(pattern, str(properties.get(key, "")), re.ASCII) for key in keys)
    return next((each[0] for each in found if each), "")
