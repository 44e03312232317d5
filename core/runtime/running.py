"""What every job starts with."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from .feedback import Feedback, Progress


@contextmanager
def running(feedback: Feedback | None) -> Iterator[Progress]:
    # NaN marks nodata and tiny posteriors underflow, whatever another plugin has told numpy.
    with np.errstate(all="ignore"):
        progress = Progress(feedback or Feedback())
        yield progress
        progress.feedback.progress(1)
