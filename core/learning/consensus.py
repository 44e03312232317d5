"""What the views agree on, once they have taught each other on unlabelled pixels.

A few labels place the borders between classes badly. So each view's regression also learns the
classes that the views together gave to some unlabelled pixels, and that is repeated. The borders
move to where few pixels lie. No seed is involved.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from . import tuning
from .arrays import Advance, ignore_progress, softmax
from .class_shares import log_shares
from .kernel_ridge import KernelRidge, label_noise
from .training_set import TrainingSet

# A view with less weight than this is not worth its time.
_NEGLIGIBLE_WEIGHT = 0.02


class Consensus:
    """Self-trained kernel ridge regressions, one for each view that has any of the `weights`.

    `pixels` is how many unlabelled pixels they learn from. With 0, they know the labels alone.
    """

    def __init__(self, weights: np.ndarray, pixels: int) -> None:
        kept = np.where(weights > _NEGLIGIBLE_WEIGHT, weights, 0)
        self.weights = kept / kept.sum()
        self.pixels = pixels

    def fit(self, training: TrainingSet, advance: Advance = ignore_progress) -> Consensus:
        """`advance` hears the share that is done."""
        from scipy.linalg import block_diag

        used = training.regression_rows
        known = np.eye(training.class_count)[training.classes[used]]
        noise, pool = label_noise(training.groups[used]), training.pool(self.pixels)
        self._learn([x[used] for x in training.labelled], noise, known)
        if not len(pool[0]):
            return self

        def guessed() -> np.ndarray:
            scores = tuning.GUESS_SHARPNESS * self.scores(pool)
            scores += tuning.GUESS_PRIOR_STRENGTH * log_shares(scores)[:, None]
            if training.priors is not None:
                scores += training.priors[:, None]
            return np.vstack([known, softmax(scores).T])

        advance(0.3)
        both = [np.vstack([x[used], more]) for x, more in zip(training.labelled, pool)]
        self._learn(both, block_diag(noise, tuning.GUESS_NOISE * np.eye(len(pool[0]))), guessed())
        for done in range(1, tuning.CONSENSUS_ROUNDS):
            advance(0.7 + 0.3 * done / tuning.CONSENSUS_ROUNDS)
            self._targets = guessed()
        return self

    def scores(self, views: Sequence[np.ndarray]) -> np.ndarray:
        """(classes, samples) log posteriors up to a constant, from each view's samples."""
        weighted = [
            self.weights[view] * regression.predict(self._targets, views[view])
            for view, regression in self._regressions.items()
        ]
        return (tuning.CONSENSUS_SHARPNESS * np.sum(weighted, axis=0).T).astype(np.float32)

    def _learn(self, views: Sequence[np.ndarray], noise: np.ndarray, targets: np.ndarray) -> None:
        self._regressions = {
            view: KernelRidge(x, noise) for view, x in enumerate(views) if self.weights[view]
        }
        self._targets = targets
