"""Edits: shapes whose ground gets their class on the map, and which teach nothing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..geometry.grid import Grid, Window
from ..geometry.shapes import Shape, shapes_on
from ..inputs import Labels
from ..legend import MAX_CLASSES, Legend, MapClass, complete_colors, parse_color, tidy
from ..runtime.errors import LabelError
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from ..settings import check_type
from .class_values import class_key


@dataclass(frozen=True)
class Edits:
    """`shapes` on a grid, each with one of the `codes`. A later one covers an earlier one.

    `legend` is the map's, with any class that only an edit has.
    """

    legend: Legend
    shapes: Sequence[Shape] = ()
    codes: Sequence[int] = ()

    def read(self, window: Window, step: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """Which pixels of `window` are edited, and their codes, in pixels `step` times larger."""
        is_edited = np.zeros(window.shape, bool)
        codes = np.zeros(window.shape, np.int32)
        for shape, code in zip(self.shapes, self.codes):
            part = shape.window.coarsened(step).intersection(window)
            if part.size:
                covered = shape.burn(part, step)
                is_edited[part.slices_in(window)] |= covered
                codes[part.slices_in(window)][covered] = code
        return is_edited, codes

    def touching(self, windows: Sequence[Window]) -> list[Window]:
        """The `windows` that an edit may lie in."""
        boxes = np.array([shape.window.box for shape in self.shapes]).reshape(-1, 4)
        return [window for window in windows if window.touches(boxes).any()]


def place_edits(layer: Labels | None, legend: Legend, grid: Grid, progress: Progress) -> Edits:
    """The features of `layer` on `grid`. Their values are names or codes of the `legend`."""
    check_type("edits", layer, Labels, type(None))
    if layer is None:
        return Edits(legend)
    features = sorted(
        (f for f in layer.features if class_key(f.value) is not None), key=lambda f: f.id
    )
    shapes = shapes_on(grid, [feature.geometry for feature in features], layer.crs)
    shapes.sort(key=lambda shape: shape.feature)
    unused = len(layer.features) - len({shape.feature for shape in shapes})
    if unused:
        progress.warn(
            tr("“{layer}”: {count} edit(s) have no class, or lie off the image.").format(
                layer=layer.name, count=unused
            )
        )
    classes = list(legend)
    codes = []
    for feature in (features[shape.feature] for shape in shapes):
        key = class_key(feature.value)
        known = [c for c in classes if key in map(class_key, (c.label, c.code))]
        known += [c for c in classes if key == class_key(c.name)]
        if not known:
            code = key if isinstance(key, int) else max(each.code for each in classes) + 1
            name = tidy(feature.name or feature.value)
            color = parse_color(tidy(feature.color or feature.style_color))
            colors = complete_colors(
                [*(c.name for c in classes), name], [*(c.color for c in classes), color]
            )
            classes.append(MapClass(code, name, colors[-1]))
            pattern = tr("Only the edits have the class “{name}”. It joins the map as code {code}.")
            progress.warn(pattern.format(name=name, code=code))
            _check_room(classes, layer)
        codes.append(known[0].code if known else classes[-1].code)
    ordered = tuple(sorted(classes, key=lambda each: each.code))
    return Edits(replace(legend, classes=ordered), shapes, codes)


def _check_room(classes: Sequence[MapClass], layer: Labels) -> None:
    if len(classes) > MAX_CLASSES or abs(classes[-1].code) >= 2**31 - 1:
        raise LabelError(
            tr("Field “{field}” of “{layer}” holds no classes. Choose one that does.").format(
                field=layer.field, layer=layer.name
            )
        )
