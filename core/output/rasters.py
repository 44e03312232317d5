"""The one path from a fitted model to raster files."""

from __future__ import annotations

from contextlib import ExitStack
from pathlib import Path

import numpy as np

from ..features.reading import Pending, read_features
from ..geometry.grid import Window
from ..imagery.mappable import Learnable, Mappable
from ..imagery.sampling.survey import no_valid_pixel
from ..mapping.class_counts import count_classes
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

    Returns the `count_classes` of the whole extent.
    """
    legend = model.legend
    extent = stack.extent
    size = stack.tile_size(model.extractor.channel_count + len(legend))
    windows = stack.tiles_to_map(size)
    grid = stack.grid.cropped(extent)
    edits = postprocessing.placed(legend, stack.grid, progress)
    codes = code_table(legend.codes, edits.legend.codes)

    wanted = {name: path for name, path in paths._asdict().items() if path}

    def old_classes_in(window: Window) -> np.ndarray | None:
        return model.old_classes.within(window) if model.old_classes else None

    def layers_of(
        found: np.ndarray, shares: np.ndarray | None, old: np.ndarray | None
    ) -> dict[str, np.ndarray]:
        """The (bands, rows, columns) values of each output in a tile, by its name."""
        if shares is None:
            return {"map": found[None]}
        surest = shares.max(axis=0, keepdims=True)
        layers = {
            "map": found[None],
            "confidence": surest,
            "probabilities": shares,
            "likeness": shares[:1],
        }
        if old is not None and paths.difference:
            is_same = (surest >= 0) & ((old < 0) | (codes[old] == found))
            layers["difference"] = np.where(is_same, np.float32(0), surest)
        return layers

    def predict(task: tuple[Window, Pending]) -> tuple[dict[str, np.ndarray], np.ndarray]:
        window, features = task
        found = model.classify(features(), with_probabilities=any(paths[1:]))
        shares = None if found.probabilities is None else stored_probabilities(found.probabilities)
        old = old_classes_in(window)
        counts = count_classes(found.classes, old, len(legend))
        return layers_of(codes.take(found.classes), shares, old), counts

    band_names = {
        "confidence": [tr("confidence")],
        "probabilities": [each.name for each in legend],
        "difference": [tr("difference from the old map")],
        "likeness": [legend[0].name],
    }
    is_sieved = "map" in wanted and postprocessing.smallest_patch > 1
    mapping, sieving, closing = progress.split(12, 6 if is_sieved else 0, 1)
    pixel_counts = np.zeros((3, len(legend)), np.int64)
    with ExitStack() as files:
        writers = {}
        for name, path in wanted.items():
            if name == "map":
                writer = class_writer(
                    unsieved_path(path) if is_sieved else path, grid, edits.legend, size
                )
            else:
                writer = ramp_writer(path, grid, band_names[name], size)
            writers[name] = files.enter_context(writer)
        tiles = read_features(stack, model.extractor, windows, threads, mapping, rim=model.rim)
        predictions = map_in_order(predict, zip(windows, tiles), threads)
        for done, (layers, counts) in enumerate(predictions):
            for name, writer in writers.items():
                writer.write(windows[done].moved(-extent.row, -extent.column), layers[name])
            pixel_counts += counts
            mapping.advance((done + 1) / len(windows))
        if not pixel_counts.any():
            raise no_valid_pixel(stack.title)
        if is_sieved:
            sieved = files.enter_context(class_writer(wanted["map"], grid, edits.legend, size))
            sieved.write_sieved(writers["map"], postprocessing.smallest_patch, sieving)
            writers["map"] = sieved
        for window in edits.touching(extent.tiles(size)):
            closing.check()
            is_edited, own = edits.read(window)
            certain = np.ones((len(legend), *window.shape), np.float32)
            layers = layers_of(own, certain, old_classes_in(window))
            # An edit is certain, even where its class is none of the model's.
            layers["probabilities"] = own == np.reshape(legend.codes, (-1, 1, 1))
            layers["likeness"] = layers["probabilities"][:1]
            for name, writer in writers.items():
                writer.overwrite(window.moved(-extent.row, -extent.column), layers[name], is_edited)
        for writer, step in zip(writers.values(), closing.split(*[1] * len(writers))):
            writer.finish(step)
    return pixel_counts


def write_magnitude(pair: Learnable, path: Path, progress: Progress) -> None:
    """Writes how much each pixel of the pair's extent changed."""
    stack = pair.using(pair.bands[-1:])
    extent = pair.extent
    size = pair.tile_size()
    windows = pair.tiles_to_map(size)
    reading, finishing = progress.split(12, 1)
    grid = pair.grid.cropped(extent)
    names = [tr("magnitude of change")]
    with ramp_writer(path, grid, names, size, HIGHEST_MAGNITUDE) as writer:
        for done, window in enumerate(windows):
            reading.advance(done / len(windows))
            values = np.nan_to_num(stack.read(window).values, nan=writer.nodata)
            writer.write(window.moved(-extent.row, -extent.column), values)
        writer.finish(finishing)
