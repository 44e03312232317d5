"""What every job starts with."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from .blas import one_blas_thread
from .dependencies import explaining_failed_imports
from .feedback import Feedback, Progress
from .gdal_errors import side_files_enabled


@contextmanager
def running(feedback: Feedback | None) -> Iterator[Progress]:
    """The progress of a job, inside the settings of numpy, GDAL and BLAS that it needs."""
    # NaN marks nodata and tiny posteriors underflow, whatever another plugin has told numpy.
    with (
        np.errstate(all="ignore"),
        side_files_enabled(),
        one_blas_thread(),
        explaining_failed_imports(),
    ):
        progress = Progress(feedback or Feedback())
        yield progress
        progress.feedback.progress(1)
