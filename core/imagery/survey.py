"""The first look at an image: samples it, and finds the bands that hold nothing to learn from."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..geometry.grid import Window
from ..runtime.errors import ImageError
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from .sampling import ImageSample, is_enough, lattices
from .stack import Stack


def survey(stack: Stack, rng: np.random.Generator, progress: Progress) -> ImageSample:
    """Samples the image, and stops `stack` from using bands that are empty or constant."""
    bands = np.array(stack.used, int)
    if not len(bands):
        raise no_valid_pixel(stack)
    useful = np.zeros(len(bands), bool)
    for attempt, windows in enumerate(lattices(stack.bounds, len(bands), rng)):
        kept: dict[Window, np.ndarray] = {}
        for done, window in enumerate(windows):
            progress.advance(1 if attempt else done / len(windows))
            values = stack.read_bands(window, bands.tolist())
            has_data = stack.validity(values[useful]) if useful.any() else np.abs(values) > 0
            if not attempt or has_data.any():
                kept[window] = values
        blocks = list(kept.values())
        useful = _varying([block.reshape(len(bands), -1) for block in blocks], len(bands))
        valid = _use(stack, bands, useful, blocks)
        if any(each.any() for each in valid):  # a border of zeros may have hidden a constant band
            useful &= _varying([block[:, ok] for block, ok in zip(blocks, valid)], len(bands))
            valid = _use(stack, bands, useful, blocks)
        if is_enough(valid):
            break
    if not any(each.any() for each in valid):
        raise no_valid_pixel(stack)
    if not useful.all():
        progress.warn(
            tr("Dropped because empty or constant: {bands}.").format(
                bands=", ".join(stack.band_names[band] for band in bands[~useful])
            )
        )
    usable = [(w, block[useful], ok) for w, block, ok in zip(kept, blocks, valid) if ok.any()]
    sample = ImageSample(*zip(*usable))
    _describe_gaps(stack, sample, progress)
    describe_zero_border(stack, progress)
    return sample


def no_valid_pixel(stack: Stack) -> ImageError:
    return ImageError(
        tr(
            "“{layer}” has no valid pixel to classify: all are nodata, masked or of one value. "
            "Check the nodata settings, the mask and the extent. If zeros at the image's edge are "
            "real values, tick “Zeros at the border are data” (KEEP_ZEROS)."
        ).format(layer=stack.title)
    )


def describe_zero_border(stack: Stack, progress: Progress) -> None:
    if stack.zero_border:
        progress.warn(
            tr(
                "The image has a border of zeros, so such pixels are treated as nodata. "
                "If they are real values, tick “Zeros at the border are data” (KEEP_ZEROS)."
            )
        )


def _varying(pixels: Sequence[np.ndarray], bands: int) -> np.ndarray:
    """Which bands take two values in the (bands, n) arrays, NaN aside."""
    low, high = np.full(bands, np.inf), np.full(bands, -np.inf)
    for block in pixels:
        low = np.fmin(low, np.fmin.reduce(block, axis=1, initial=np.inf))
        high = np.fmax(high, np.fmax.reduce(block, axis=1, initial=-np.inf))
    return high > low


def _use(
    stack: Stack, bands: np.ndarray, useful: np.ndarray, blocks: Sequence[np.ndarray]
) -> list[np.ndarray]:
    stack.use(bands[useful].tolist())
    return [stack.validity(block[useful]) for block in blocks] if useful.any() else []


def _describe_gaps(stack: Stack, sample: ImageSample, progress: Progress) -> None:
    coverage = np.sum([np.isfinite(block).sum(axis=(1, 2)) for block in sample.values], axis=0)
    share = coverage.min() / coverage.max()
    if share < 0.9:
        progress.warn(
            tr(
                "“{band}” has data for only {share:.0%} of the pixels that other bands cover. "
                "The map needs every band, so leave this one out to map the rest."
            ).format(band=stack.band_names[stack.used[coverage.argmin()]], share=share)
        )
