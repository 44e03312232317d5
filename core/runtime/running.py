"""What every job starts with."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from .feedback import Feedback, Progress
from .gdal_errors import side_files_enabled


@contextmanager
def running(feedback: Feedback | None) -> Iterator[Progress]:
    # NaN marks nodata and tiny posteriors underflow, whatever another plugin has told numpy.
    with np.errstate(all="ignore"), side_files_enabled():
        progress = Progress(feedback or Feedback())
        yield progress
        progress.feedback.progress(1)
