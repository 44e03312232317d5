"""What a report opens with: the image beside the map, with a scale bar and a legend."""

from __future__ import annotations

import math
from collections.abc import Sequence
from html import escape

import numpy as np

from ...features.encoder.picture import colour_bands
from ...geometry.crs import (
    WGS84,
    crs_name,
    in_degrees,
    reproject,
    spatial_reference,
    transformation,
)
from ...geometry.grid import Grid, footprint
from ...geometry.ground_area import distance_text, pixel_metres
from ...imagery.composites import stretch
from ...imagery.reading.stack import Stack
from ...legend import Legend
from ...mapping.class_map import ClassMap
from ...runtime.errors import ImageError
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from .charts import PREVIEW_SIZE, captioned, class_picture, color_key, colour_picture, side_by_side


def report_title(class_map: ClassMap) -> str:
    """A report's title, made of the job and the place."""
    made = class_map.stored.provenance
    return f"{made.job or tr('Land cover')}: {made.place or class_map.title}"


def whereabouts(grid: Grid) -> str:
    """A report's subtitle: the position, pixel size and CRS of `grid`. Empty without a CRS."""
    if not grid.crs:
        return ""
    facts = [tr("pixels of {size}").format(size=distance_text(grid, 1)), crs_name(grid.crs)]
    if not spatial_reference(grid.crs).IsLocal():
        middle = grid.to_map(np.array([[grid.columns, grid.rows]]) / 2)
        ((east, north),) = reproject(middle, transformation(grid.crs, WGS84))
        latitude = f"{abs(north):.3f}° {'N' if north >= 0 else 'S'}"
        facts.insert(0, f"{latitude}, {abs(east):.3f}° {'E' if east >= 0 else 'W'}")
    return " · ".join(facts)


def opening_figure(
    class_map: ClassMap, legend: Legend, images: Sequence[Stack], progress: Progress
) -> str:
    """The HTML of the map beside its `images`, which are none, one, or two dates."""
    titles = [tr("Before"), tr("After")] if len(images) > 1 else [tr("The image")]
    figures = []
    for title, image, step in zip(titles, images, progress.split(*[1] * len(titles))):
        pixels = _thumbnail(image, class_map.grid, step)
        figures.append(captioned(title, colour_picture(pixels, title)))
    figures.append(captioned(tr("The map"), map_picture(class_map, legend, tr("The map"))))
    return side_by_side(*figures) + color_key(legend)


def map_picture(class_map: ClassMap, legend: Legend, description: str) -> str:
    """The HTML of a picture of the map, with a scale bar under it."""
    picture = class_picture(class_map.overview(PREVIEW_SIZE), legend, description)
    return picture + _scale_bar(class_map.grid)


def _scale_bar(grid: Grid) -> str:
    metres = pixel_metres(grid)
    if metres is None:
        return ""
    across, down = np.hypot(*grid.axes.T)
    if in_degrees(grid.crs):
        across *= np.cos(np.radians(grid.to_map(np.array([grid.columns, grid.rows]) / 2)[1]))
    width = grid.columns * metres * np.sqrt(across / down)
    power = 10 ** np.floor(np.log10(width / 3))
    length = max(step * power for step in (1, 2, 5) if step * power <= width / 3)
    text = f"{length / 1000:g} km" if length >= 1000 else f"{length:g} m"
    return (
        f'<div class="scale"><span style="width:{length / width:.2%}"></span>{escape(text)}</div>'
    )


def _thumbnail(image: Stack, shown: Grid, progress: Progress) -> np.ndarray:
    """(4, rows, columns) bytes of the ground that is `shown`, in colour if its bands allow."""
    last_middle_first = np.linspace(len(image.bands) - 1, 0, 3).astype(int).tolist()
    chosen = colour_bands(image.bands) or last_middle_first
    distinct = sorted(set(chosen))
    stack = image.using([image.bands[at] for at in distinct])
    extent = footprint(shown, image.grid)
    if not extent.size:
        problem = tr("“{image}” shows another place than the map. Choose the map's own image.")
        raise ImageError(problem.format(image=image.title))
    step = math.ceil(max(extent.shape) / PREVIEW_SIZE)
    whole = extent.moved(-extent.row, -extent.column).coarsened(step)
    values = np.full((len(distinct), *whole.shape), np.nan)
    windows = image.tiles(extent, step * max(512 // step, 1))
    for done, window in enumerate(windows):
        progress.advance(done / len(windows))
        down, across = window.moved(-extent.row, -extent.column).coarsened(step).slices_in(whole)
        values[:, down, across] = stack.read(window).values[:, ::step, ::step]
    valid = ~np.isnan(values).any(axis=0)
    values = values[np.searchsorted(distinct, chosen)]
    low, high = stretch(values.reshape(3, -1)).T[..., None, None]
    colours = np.nan_to_num((values - low) / (high - low)).clip(0, 1)
    return (255 * np.vstack([colours, valid[None]])).astype(np.uint8)
