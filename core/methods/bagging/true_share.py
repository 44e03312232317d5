"""People label change far more often than it occurs. This gives the vote the image's own odds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...labels.grouping import group_sizes
from ...runtime.arrays import softmax
from ..samples import Samples
from .chain import Link

_LEAST_SHARE = 0.005


def with_true_share(chain: Sequence[Link], labelled: Samples, position: int) -> list[Link]:
    """Shifts the pool's scores of one class, by one step of Saerens et al. (2002).

    More steps would drive a rare class out, since the posteriors are not calibrated.
    """
    in_image = softmax(np.mean([link.scores for link in chain], axis=0))[position].mean()
    in_labels = np.average(labelled.classes == position, weights=1 / group_sizes(labelled.groups))
    shift = np.zeros((len(chain[0].scores), 1), np.float32)
    shift[position] = _log_odds(in_image) - _log_odds(in_labels)
    return [replace(link, scores=link.scores + shift) for link in chain]


def _log_odds(share: float) -> float:
    share = min(max(share, _LEAST_SHARE), 1 - _LEAST_SHARE)
    return float(np.log(share / (1 - share)))
