"""A map's classes: their codes, names and colours."""

from __future__ import annotations

import colorsys
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from .runtime.translation import tr
from .usual_colors import UNCHANGED_COLOR, usual_color

MAX_CLASSES = 255
# The codes on a map of one class.
FOUND = 1
REST = 2
_FOUND_COLOR = "#cc3377"
# How far a spare colour must be from a taken one, summed over red, green and blue.
_MIN_COLOR_DISTANCE = 110
# Only so many taken colours are avoided, or no colour would be far enough from them all.
_MOST_AVOIDED = 16

# Any two are at least 12 CIELAB units apart, in normal, protan, deutan and tritan vision.
PALETTE = (
    "#0077aa", "#ee9900", "#117733", "#eeee77", "#aa0011", "#bbeeff", "#7755dd", "#442233",
    "#99bb66", "#dd88ff", "#00ffbb", "#440088", "#44bbaa", "#885566", "#113366", "#550000",
)  # fmt: skip


@dataclass(frozen=True)
class MapClass:
    """A class as a map shows it."""

    code: int
    name: str
    color: str  # "#rrggbb"
    label: str = ""  # the class field's text, where that is not the code
    joined: tuple[MapClass, ...] = ()  # other entries of the legend that have the same name

    @property
    def rgb(self) -> tuple[int, ...]:
        """The colour as red, green and blue, each from 0 to 255."""
        return tuple(bytes.fromhex(self.color[1:]))


@dataclass(frozen=True)
class LabelDigests:
    """Recognises a map's training features without holding their positions.

    Coordinates in `crs` are rounded to multiples of `step` before they are hashed.
    """

    crs: str = ""
    step: float = 1.0
    digests: tuple[str, ...] = ()


@dataclass(frozen=True)
class Provenance:
    """How a map was made, in the words of its report.

    Attributes:
        job, place: such as "Land cover" and "Lake Ohrid".
        methods: a paragraph for a paper.
        credits: what the makers of its imagery ask to be said.
        papers: keys of the papers that it cites.
        settings: pairs of a name and a value.
    """

    job: str = ""
    place: str = ""
    methods: str = ""
    credits: str = ""
    papers: Sequence[str] = ()
    settings: Sequence[Sequence[str]] = ()

    def followed_by(self, step: str) -> Provenance:
        """A copy with the sentence `step` added to the methods, unless those are empty."""
        return replace(self, methods=f"{self.methods} {step}") if self.methods else self


@dataclass(frozen=True)
class Legend:
    """A map's classes, and what else travels with the map through every later step."""

    classes: tuple[MapClass, ...]  # in code order
    clusters: bool = False  # the codes mean nothing until they are matched to real classes
    trained_on: LabelDigests = LabelDigests()
    provenance: Provenance = field(default=Provenance(), compare=False)

    def __len__(self) -> int:
        return len(self.classes)

    def __iter__(self) -> Iterator[MapClass]:
        return iter(self.classes)

    def __getitem__(self, position: int) -> MapClass:
        return self.classes[position]

    @property
    def codes(self) -> list[int]:
        """Each class's value in the map."""
        return [each.code for each in self.classes]

    @property
    def texts(self) -> list[str]:
        """Every name and label by which a class may be typed."""
        return [text for each in self.classes for text in (each.name, each.label) if text]


def cluster_legend(clusters: int) -> Legend:
    """The legend of that many unnamed clusters."""
    names = [tr("Cluster {number}").format(number=number + 1) for number in range(clusters)]
    return Legend(tuple(map(MapClass, count(1), names, spare_colors())), clusters=True)


def one_class_legend(name: str) -> Legend:
    """The class of that `name`, and the rest, which is drawn clear."""
    found = MapClass(FOUND, name, _FOUND_COLOR)
    return Legend((found, MapClass(REST, tr("the rest"), UNCHANGED_COLOR)))


def complete_colors(names: Sequence[str], chosen: Sequence[str]) -> list[str]:
    """`chosen`, with each "" replaced by the name's usual colour if free, or else a spare one."""
    colors = list(chosen)
    for position, usual in enumerate(map(usual_color, names)):
        if not colors[position] and usual not in colors:
            colors[position] = usual
    # A spare blue beside the water's would be taken for water.
    taken = [np.array(MapClass(0, "", color).rgb) for color in colors if color]

    def is_distinct(color: str) -> bool:
        rgb = MapClass(0, "", color).rgb
        distances = (np.abs(rgb - other).sum() for other in taken[:_MOST_AVOIDED])
        return all(distance > _MIN_COLOR_DISTANCE for distance in distances)

    spare = filter(is_distinct, spare_colors())
    return [color or next(spare) for color in colors]


def spare_colors(taken: Sequence[str] = ()) -> Iterator[str]:
    """Colours for classes that have none: the palette, and then ever more."""
    yield from (color for color in PALETTE if color not in taken)
    for step in count():
        hue = step * 0.618034 % 1
        lightness = (0.35, 0.55, 0.75)[step % 3]
        yield hex_color([round(255 * part) for part in colorsys.hls_to_rgb(hue, lightness, 0.6)])


def hex_color(rgb: Sequence[int]) -> str:
    """A colour as "#rrggbb"."""
    return "#" + bytes(rgb[:3]).hex()


def parse_color(text: str) -> str:
    """Reads #rrggbb, #rgb, rrggbb and r,g,b[,a]. Anything else gives ""."""
    text = text.strip().lower()
    if re.fullmatch(r"#[0-9a-f]{3}", text):
        return "#" + "".join(digit * 2 for digit in text[1:])
    if re.fullmatch(r"#?[0-9a-f]{6}", text):
        return "#" + text[-6:]
    parts = re.match(r"(?:rgba?\()?\s*(\d+)[,;\s]+(\d+)[,;\s]+(\d+)", text)
    rgb = [int(part) for part in parts.groups()] if parts else []
    return hex_color(rgb) if rgb and max(rgb) < 256 else ""


def tidy(value: object) -> str:
    """A value as one line of text, without stray spaces or control characters."""
    text = unicodedata.normalize("NFC", "" if value is None else str(value))
    return " ".join(re.sub("[\x00-\x1f\x7f\u200b\ufeff\ufffe\uffff]", " ", text).split())


def name_key(value: object) -> str:
    """A key that is equal for texts that differ only in case or spacing."""
    return tidy(value).casefold()
