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
    `error` is the share of pixels that the labels alone would probably get wrong.
    """

    def __init__(self, weights: np.ndarray, pixels: int, error: float = 1.0) -> None:
        kept = np.where(weights > _NEGLIGIBLE_WEIGHT, weights, 0)
        self.weights = kept / kept.sum()
        self.pixels = pixels
        # Guesses blur the borders between close classes, which is a pure loss where all is well.
        self._guess_noise = tuning.GUESS_NOISE * max(tuning.ERROR_WORTH_GUESSING / error, 1)

    def fit(self, training: TrainingSet, advance: Advance = ignore_progress) -> Consensus:
        """`advance` hears the share that is done."""
        from scipy.linalg import block_diag

        used = training.regression_rows
        labelled, classes = [x[used] for x in training.labelled], training.classes[used]
        noise, pool = label_noise(training.groups[used]), training.pool(self.pixels)
        self._regress(labelled, noise)
        self._targets = np.eye(training.class_count)[classes]
        self._uphold(classes)
        if not len(pool[0]):
            return self

        advance(0.3)
        scores = self.scores(pool)
        both = [np.vstack(each) for each in zip(labelled, pool)]
        self._regress(both, block_diag(noise, self._guess_noise * np.eye(len(pool[0]))))
        for done in range(1, tuning.CONSENSUS_ROUNDS + 1):
            # A regression is linear in its targets, so new ones are all that it needs to learn.
            guesses = _guesses(scores, training.priors)
            self._targets = np.vstack([self._targets[: len(classes)], guesses])
            self._uphold(classes)
            scores = self._fitted()[:, len(classes) :]
            advance(0.6 + 0.4 * done / tuning.CONSENSUS_ROUNDS)
        return self

    def scores(self, views: Sequence[np.ndarray]) -> np.ndarray:
        """(classes, samples) log posteriors up to a constant, from each view's samples."""
        regressions = self._regressions.items()
        return self._pooled([each.predict(self._targets, views[at]) for at, each in regressions])

    def _fitted(self) -> np.ndarray:
        """The `scores` of the samples that were learned: the labels, and then any guesses."""
        return self._pooled([each.fitted(self._targets) for each in self._regressions.values()])

    def _pooled(self, predictions: Sequence[np.ndarray]) -> np.ndarray:
        mean = np.tensordot(self.weights[[*self._regressions]], predictions, 1)
        return np.ascontiguousarray(tuning.CONSENSUS_SHARPNESS * mean.T, np.float32)

    def _regress(self, views: Sequence[np.ndarray], noise: np.ndarray) -> None:
        self._regressions = {
            view: KernelRidge(x, noise) for view, x in enumerate(views) if self.weights[view]
        }

    def _uphold(self, classes: np.ndarray) -> None:
        """Raises the targets of each class that does not lead on its own labels, taken together.

        Otherwise the guesses for a similar, commoner class would swallow it.
        """
        one_hot = np.eye(classes.max() + 1)
        class_means = one_hot[classes] / np.bincount(classes)
        for _ in range(tuning.UPHOLDING_STEPS):
            # A row for each class's labels, and a column for each class's score on them.
            scores = (self._fitted()[:, : len(classes)] @ class_means).T
            rivals = np.where(one_hot, -np.inf, scores)
            lacking = np.maximum(tuning.CLASS_LEAD - np.diag(scores) + rivals.max(axis=1), 0)
            if not lacking.any():
                break
            shifts = lacking[:, None] * (one_hot - one_hot[rivals.argmax(axis=1)])
            self._targets[: len(classes)] += shifts[classes] / tuning.CONSENSUS_SHARPNESS


def _guesses(scores: np.ndarray, priors: np.ndarray | None) -> np.ndarray:
    """(pixels, classes) posteriors, from the (classes, pixels) scores of the unlabelled pixels."""
    scores = tuning.GUESS_SHARPNESS * scores
    scores += tuning.GUESS_PRIOR_STRENGTH * log_shares(scores)[:, None]
    return softmax(scores if priors is None else scores + priors[:, None]).T
