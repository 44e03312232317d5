"""An image that is ready to be learned from."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...geometry.grid import Window
from ...runtime.feedback import Progress
from ..band import side_layers
from ..description import describe_gaps, describe_stack
from ..mappable import Learnable
from ..reading.stack import Stack
from .gaps import GapModel, fit_gap_model
from .misregistration import warn_of_shifted_dates
from .sampled_windows import ImageSample, imputed_sample, pixels_of
from .survey import no_valid_pixel, survey, without_idle_bands

STATISTICS_PIXELS = 5000


@dataclass(frozen=True, eq=False)
class Scene:
    """An image, and what is known of it before any label is read.

    Attributes:
        gaps: imputes the bands that a pixel lacks. None if such pixels are skipped.
        sample: windows from all over the image, imputed.
        pixels: (bands, pixels) from those windows, with NaN for gaps.
        threads: how many may work on it.
        whole_sample: the sample before it was `thinned`, if it was.
    """

    stack: Learnable
    gaps: GapModel | None
    sample: ImageSample
    pixels: np.ndarray
    threads: int | None
    whole_sample: ImageSample | None = None

    def thinned(self, windows: int) -> Scene:
        """The same scene, with at most so many `windows` in its sample."""
        return replace(self, sample=self.sample.thinned(windows), whole_sample=self.sample)

    def can_map(self, row: int, column: int) -> bool:
        """Whether that pixel has enough bands."""
        _, completeness = self.stack.read(Window(int(row), int(column), 1, 1)).imputed(self.gaps)
        return bool(completeness.any())


def sample_scene(stack: Stack, gaps: str, threads: int | None, progress: Progress) -> Scene:
    """Describes and samples `stack`. No seed is involved, so every run sees the same sample."""
    describe_stack(stack, progress)
    stack, tiles = without_idle_bands(stack, survey(stack, progress), progress)
    pixels = pixels_of(tiles, STATISTICS_PIXELS)
    model = fit_gap_model(pixels, side_layers(stack.bands)) if gaps == "fill" else None
    sample = imputed_sample(tiles, model)
    if sample is None:
        raise no_valid_pixel(stack.title)
    describe_gaps(stack.bands, pixels, model, progress)
    warn_of_shifted_dates(stack, sample, progress)
    return Scene(stack, model, sample, pixels, threads)
