"""Calibrates a model's probabilities."""

from __future__ import annotations

import numpy as np

from ...model.calibration import Calibration
from ...runtime.arrays import distances, softmax

# Until there are this many independent labels, the usual temperature counts for more than they do.
_PRIOR_LABELS = 20
_USUAL_TEMPERATURE = 1.5
_TEMPERATURES = np.geomspace(0.125, 8, 37).tolist()
# Scores are trusted by half at this distance from the nearest label, in the labels' own spread.
_FAMILIAR_REACH = 1.3
# Labels of very unlike classes have a wide spread. So the distance is also at most so many times
# the one within which this share of the image has a label.
_TIMES_THE_USUAL = 2.0
_USUAL_QUANTILE = 0.8
# That usual distance is measured to at most so many labels.
_MOST_COMPARED = 500
# A pool of parcels holds the labels themselves, which say nothing of how far the others are.
_SAME_SAMPLE = 0.002
# An example stands for the labels within this share of the calibration's reach.
_EXAMPLE_GAP = 0.3
_MOST_EXAMPLES = 48


def expected_accuracy(scores: np.ndarray, accuracy: float, evidence: float) -> float:
    """How much of a map is right, by its own scores and by its labels.

    Args:
        scores: (classes, pixels), for pixels from all over the image.
        accuracy: the share of left-out labels that were predicted.
        evidence: how many independent labels that rests on.
    """
    trust = evidence / (evidence + _PRIOR_LABELS)
    return trust * accuracy + (1 - trust) * _mean_confidence(scores, _USUAL_TEMPERATURE)


def fit_calibration(
    labelled: np.ndarray, pool: np.ndarray, scores: np.ndarray, accuracy: float
) -> Calibration:
    """Finds the temperature at which the mean confidence of the pool's `scores` is `accuracy`.

    Both `labelled` and `pool` are (samples, features), in the model's view.
    """
    temperature = min(
        _TEMPERATURES, key=lambda each: abs(_mean_confidence(scores, each) - accuracy)
    )
    reach = max(_FAMILIAR_REACH * float(np.sqrt(labelled.var(axis=0).sum())), 1e-3)
    gaps = distances(pool, labelled[:_MOST_COMPARED]).min(axis=1)
    gaps = gaps[gaps > _SAME_SAMPLE * reach]
    if len(gaps):
        reach = min(reach, _TIMES_THE_USUAL * float(np.quantile(gaps, _USUAL_QUANTILE)))
    examples = labelled[_farthest_first(labelled, _EXAMPLE_GAP * reach)]
    return Calibration(temperature, 0, examples, reach)


def _mean_confidence(scores: np.ndarray, temperature: float) -> float:
    return float(softmax(scores / temperature).max(axis=0).mean())


def _farthest_first(x: np.ndarray, near: float) -> list[int]:
    """Gonzalez's k-centres: adds rows until all others are `near` one, or there is no room."""
    chosen = [0]
    gaps = distances(x[:1], x)[0]
    while gaps.max() > near and len(chosen) < _MOST_EXAMPLES:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, distances(x[chosen[-1:]], x)[0])
    return chosen
