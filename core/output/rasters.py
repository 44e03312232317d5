"""The one path from a fitted model to raster files."""

from __future__ import annotations

from contextlib import ExitStack
from itertools import compress
from pathlib import Path

import numpy as np

from ..features.reading import Pending, read_features
from ..geometry.grid import Window
from ..imagery.mappable import Learnable, Mappable
from ..imagery.sampling.survey import no_valid_pixel
from ..mapping.codes import code_table
from ..model.model import Model
from ..runtime.feedback import Progress
from ..runtime.threads import map_in_order
from ..runtime.translation import tr
from .map_files import RasterPaths
from .postprocessing import Postprocessing
from .raster_writer import class_writer, ramp_writer, stored_probabilities, unsieved_path
from .styles import HIGHEST_MAGNITUDE


def write_rasters(
    model: Model,
    stack: Mappable,
    paths: RasterPaths,
    postprocessing: Postprocessing,
    threads: int | None,
    progress: Progress,
) -> np.ndarray:
    """Maps the stack's extent to those `paths` that are given.

    Returns how many pixels the model gave each of its classes.
    """
    class_map, confidence, probabilities, difference, likeness = paths
    legend, extent = model.legend, stack.extent
    size = stack.tile_size(model.extractor.channel_count + len(legend))
    windows, grid = stack.tiles_to_map(size), stack.grid.cropped(extent)
    edits = postprocessing.placed(legend, stack.grid, progress)
    codes = code_table(legend.codes, edits.legend.codes)

    def differs(window: Window, found: np.ndarray) -> np.ndarray:
        """Where the `found` codes are not those of the old map."""
        if model.old_classes is None:
            return np.zeros(window.shape, bool)
        old = model.old_classes.within(window)
        return (old >= 0) & (codes[old] != found)

    def predict(task: tuple[Window, Pending]) -> tuple[list[np.ndarray], list[int]]:
        window, features = task
        found = model.classify(features(), with_probabilities=any(paths[1:]))
        layers = [codes.take(found.classes)[None]] if class_map else []
        if found.probabilities is not None:
            shares = stored_probabilities(found.probabilities)
            layers += [shares.max(axis=0, keepdims=True)] if confidence else []
            layers += [shares] if probabilities else []
            if difference:
                surest = shares.max(axis=0, keepdims=True)
                is_same = (surest >= 0) & ~differs(window, codes.take(found.classes))
                layers.append(np.where(is_same, np.float32(0), surest))
            if likeness:
                layers.append(shares[:1])
        # Far quicker than bincount, which would first widen every byte.
        return layers, [int(np.count_nonzero(found.classes == at)) for at in range(len(legend))]

    is_sieved = bool(class_map) and postprocessing.smallest_patch > 1
    mapping, sieving, closing = progress.split(12, 6 * is_sieved, 1)
    pixel_counts = np.zeros(len(legend), np.int64)
    with ExitStack() as files:
        writers = []
        if class_map:
            first = unsieved_path(class_map) if is_sieved else class_map
            writers.append(files.enter_context(class_writer(first, grid, edits.legend, size)))
        for path, names in (
            (confidence, [tr("confidence")]),
            (probabilities, [c.name for c in legend]),
            (difference, [tr("difference from the old map")]),
            (likeness, [legend[0].name]),
        ):
            if path:
                writers.append(files.enter_context(ramp_writer(path, grid, names, size)))
        tiles = read_features(stack, model.extractor, windows, threads, mapping, rim=model.rim)
        predictions = map_in_order(predict, zip(windows, tiles), threads)
        for done, (layers, counts) in enumerate(predictions):
            for writer, layer in zip(writers, layers):
                writer.write(windows[done].moved(-extent.row, -extent.column), layer)
            pixel_counts += counts
            mapping.advance((done + 1) / len(windows))
        if not pixel_counts.any():
            raise no_valid_pixel(stack.title)
        if class_map and is_sieved:
            sieved = files.enter_context(class_writer(class_map, grid, edits.legend, size))
            sieved.write_sieved(writers[0], postprocessing.smallest_patch, sieving)
            writers[0] = sieved
        for window in edits.touching(extent.tiles(size)) if edits.shapes else ():
            closing.check()
            is_edited, own = edits.read(window)
            shares = own == np.reshape(legend.codes, (-1, 1, 1))
            certain = own[None], np.ones((1, 1, 1)), shares, differs(window, own)[None], shares[:1]
            for writer, layer in zip(writers, compress(certain, paths)):
                writer.overwrite(window.moved(-extent.row, -extent.column), layer, is_edited)
        for writer, step in zip(writers, closing.split(*[1] * len(writers))):
            writer.finish(step)
    return pixel_counts


def write_magnitude(pair: Learnable, path: Path, progress: Progress) -> None:
    """Writes how much each pixel of the pair's extent changed."""
    stack, extent, size = pair.using(pair.bands[-1:]), pair.extent, pair.tile_size()
    windows, (reading, finishing) = pair.tiles_to_map(size), progress.split(12, 1)
    grid, names = pair.grid.cropped(extent), [tr("magnitude of change")]
    with ramp_writer(path, grid, names, size, HIGHEST_MAGNITUDE) as writer:
        for done, window in enumerate(windows):
            reading.advance(done / len(windows))
            values = np.nan_to_num(stack.read(window).values, nan=writer.nodata)
            writer.write(window.moved(-extent.row, -extent.column), values)
        writer.finish(finishing)
