"""The one path from a fitted model to raster files."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..geometry.grid import Window
from ..imagery.stack import Stack
from ..imagery.survey import no_valid_pixel
from ..inputs import FilePath
from ..learning.arrays import winners
from ..model.model import Model
from ..runtime.feedback import Progress
from ..runtime.threads import map_in_order
from ..runtime.translation import tr
from .publishing import RASTER_SUFFIXES, Outputs
from .raster_writer import PROBABILITY_NODATA, class_storage, class_writer, probability_writer


@dataclass(frozen=True)
class MapFiles:
    """Where results go. With no `map`, a method only trains."""

    map: FilePath | None = None
    confidence: FilePath | None = None
    probabilities: FilePath | None = None
    clusters: FilePath | None = None
    model: FilePath | None = None
    report: FilePath | None = None
    samples: FilePath | None = None


@dataclass(frozen=True)
class StagedRasters:
    map: Path | None
    confidence: Path | None = None
    probabilities: Path | None = None


def as_map_files(files: MapFiles | FilePath) -> MapFiles:
    return files if isinstance(files, MapFiles) else MapFiles(files)


def stage_rasters(files: MapFiles, outputs: Outputs) -> StagedRasters:
    paths = (files.map, files.confidence, files.probabilities)
    return StagedRasters(*(outputs.stage_if(path, RASTER_SUFFIXES) for path in paths))


def write_rasters(
    model: Model, stack: Stack, paths: StagedRasters, threads: int | None, progress: Progress
) -> np.ndarray:
    """Maps the stack's extent, and returns how many pixels each class got."""
    legend, halo, extent = model.legend, model.features.halo, stack.extent
    size = stack.tile_size(halo, len(legend))
    tiles = stack.tiles(extent, size)
    grid = stack.grid.cropped(extent)
    dtype, nodata = class_storage(legend.codes)
    codes: np.ndarray = np.array([*legend.codes, nodata], dtype)

    def read() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        return (stack.read(tile.grown(halo)) for tile in tiles)

    def predict(tile: tuple[np.ndarray, np.ndarray]) -> tuple[list[np.ndarray], np.ndarray]:
        values, valid = tile
        inner = Window(0, 0, *valid.shape)
        core = valid[inner.grown(-halo).slices_in(inner)]
        inside = core.ravel()
        if inside.any():
            scores = model.scores(values, valid)
        else:
            scores = np.zeros((len(legend), core.size), np.float32)
        positions = np.where(inside, winners(scores), len(legend))
        layers = [codes.take(positions)] if paths.map else []
        if paths.confidence or paths.probabilities:
            posteriors = model.ensemble.posteriors(scores)
            np.copyto(posteriors, PROBABILITY_NODATA, where=~inside)
            layers += [posteriors.max(axis=0)] if paths.confidence else []
            layers += [posteriors] if paths.probabilities else []
        counts = np.bincount(positions, minlength=len(codes))[:-1]
        return [layer.reshape(-1, *core.shape) for layer in layers], counts

    mapping, finishing = progress.split(12, 1)
    pixel_counts = np.zeros(len(legend), np.int64)
    with ExitStack() as files:
        writers = []
        if paths.map:
            writers.append(files.enter_context(class_writer(paths.map, grid, legend, size)))
        for path, names in (
            (paths.confidence, [tr("confidence")]),
            (paths.probabilities, [each.name for each in legend]),
        ):
            if path:
                writers.append(files.enter_context(probability_writer(path, grid, names, size)))
        for done, (layers, counts) in enumerate(map_in_order(predict, read(), threads)):
            for writer, layer in zip(writers, layers):
                writer.write(tiles[done].moved(-extent.row, -extent.column), layer)
            pixel_counts += counts
            mapping.advance((done + 1) / len(tiles))
        if not pixel_counts.any():
            raise no_valid_pixel(stack)
        for writer, step in zip(writers, finishing.split(*[1] * len(writers))):
            writer.finish(step)
    return pixel_counts
