"""Learns from the parcels that have a class, and says what each parcel is."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...features.extraction import FeatureTile
from ...labels.grouping import spread_evenly
from ...legend import Legend
from ...model.model import Model
from ...runtime.arrays import softmax
from ...runtime.errors import LabelError
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ..bagging.cross_validation import leave_out
from ..bagging.fit import Fit, fit
from ..bagging.kernel_ridge import MOST_LABELS
from ..bagging.suspects import is_contradicted
from ..class_bias import ClassBias, with_class_bias
from ..evidence import Labelled
from ..prepared import PreparedImage
from .examples import UNKNOWN, Examples
from .measuring import Measured

# Where the parcels are too few to show what the ground is like, pixels fill up their pool.
_SMALLEST_POOL = 300
_LARGEST_POOL = 3000


@dataclass(frozen=True)
class Verdicts:
    """What each parcel is found to be.

    Each array is (parcels,). Where the image shows nothing, only a given class is known.

    Attributes:
        classes, runners_up: places in the labels' legend, or `UNKNOWN`. A given class stays.
        confidence: the probability of that class. No parcel vouches for itself.
        agreement: the share of its pixels that are that class by themselves.
        is_flagged: whether the image contradicts its given class.
    """

    classes: np.ndarray
    runners_up: np.ndarray
    confidence: np.ndarray
    agreement: np.ndarray
    is_flagged: np.ndarray


def judge_parcels(
    image: PreparedImage,
    measured: Measured,
    examples: Examples,
    legend: Legend,
    class_bias: ClassBias,
    progress: Progress,
) -> Verdicts:
    """Classifies every parcel. Those without a given class are the semilabeled samples."""
    count = len(measured.means)
    seen = np.flatnonzero(~np.isnan(examples.means[:, 0]))
    means = examples.means[seen]
    given = examples.classes[seen]
    learned = _learned_classes(given, legend, progress)
    # From here on, a class is a place among those that are learned.
    own = np.where(given == UNKNOWN, UNKNOWN, np.searchsorted(learned, given))
    found, trained = _fit(
        image, Examples(means, examples.places[seen], own, examples.steps[seen]), progress
    )
    learned_legend = replace(legend, classes=tuple(legend[at] for at in learned))
    unbiased = image.model_of(found, learned_legend, None)
    model = with_class_bias(unbiased, class_bias, legend)

    scores = model.ensemble.vote(means.T).scores
    probabilities = _probabilities(model, means.T)
    left_out = leave_out(found.labelled.seen_in(found.first.view))
    tested = trained[left_out.rows]
    # What each parcel's own label adds to its scores, and so to those of its pixels.
    own_effect = np.zeros((len(learned), len(examples.classes)))
    fitted = unbiased.ensemble.vote(means[tested].T).scores
    own_effect[:, seen[tested]] = fitted - left_out.scores
    scores -= own_effect[:, seen]
    temperature = model.calibration.temperature if model.calibration else 1
    probabilities[:, tested] = softmax(scores[:, tested] / temperature)

    best = np.where(own == UNKNOWN, scores.argmax(axis=0), own)
    is_best = best == np.arange(len(learned))[:, None]

    def for_parcels(values: np.ndarray, unseen: object) -> np.ndarray:
        spread = np.full(len(examples.classes), unseen, values.dtype)
        spread[seen] = values
        return spread[:count]

    runners_up = np.where(is_best, -np.inf, scores).argmax(axis=0)
    return Verdicts(
        classes=for_parcels(learned[best], examples.classes),
        runners_up=for_parcels(learned[runners_up], UNKNOWN),
        confidence=for_parcels((probabilities * is_best).sum(axis=0), np.nan),
        agreement=_agreement(model, measured, for_parcels(best, UNKNOWN), own_effect),
        is_flagged=for_parcels((own != UNKNOWN) & is_contradicted(scores, best), False),
    )


def _learned_classes(given: np.ndarray, legend: Legend, progress: Progress) -> np.ndarray:
    learned = np.unique(given[given != UNKNOWN])
    if len(learned) < 2:
        problem = tr(
            "The parcels on the image have {count} class(es), and two are needed. Fill in the "
            "class field of a few parcels of each class, or give labels. To map one class against "
            "the rest, use “Find one class”."
        )
        raise LabelError(problem.format(count=len(learned)))
    for place in np.setdiff1d(np.arange(len(legend)), learned).tolist():
        warning = tr("The image shows no parcel of class “{name}”, so no other can get that class.")
        progress.warn(warning.format(name=legend[place].name))
    return learned


def _fit(image: PreparedImage, seen: Examples, progress: Progress) -> tuple[Fit, np.ndarray]:
    """The fit, and those of the examples that were its labels."""
    # By their looks, so that the order of the layer's features plays no part.
    by_looks = np.lexsort(seen.means[:, :2].T)
    rng = np.random.default_rng(image.settings.seed)
    order = rng.permutation(by_looks)
    classed = order[seen.classes[order] != UNKNOWN]
    trained = classed[spread_evenly(seen.classes[classed], classed, MOST_LABELS)]
    labelled = Labelled(
        seen.means[trained],
        seen.classes[trained],
        np.arange(len(trained)),
        seen.steps[trained],
        seen.places[trained],
        seen.classes.max() + 1,
    )
    parcels = order[:_LARGEST_POOL]
    pixel_pool = image.pool
    pixels = rng.permutation(len(pixel_pool.channels))[: max(_SMALLEST_POOL - len(parcels), 0)]
    pool = replace(
        pixel_pool,
        channels=np.vstack([seen.means[parcels], pixel_pool.channels[pixels]]),
        places=np.vstack([seen.places[parcels], np.asarray(pixel_pool.places)[pixels]]),
    )
    threads = image.scene.threads
    found = fit(labelled, pool, image.settings.chain, threads=threads, advance=progress.advance)
    return found, trained


def _probabilities(model: Model, channels: np.ndarray) -> np.ndarray:
    whole = np.ones((1, channels.shape[1]), np.float32)
    return model.probabilities(FeatureTile(channels, whole))[:, 0]


def _agreement(
    model: Model, measured: Measured, classes: np.ndarray, own_effect: np.ndarray
) -> np.ndarray:
    agreeing = np.zeros(len(classes))
    weights = np.zeros(len(classes))
    for pixels in measured.kept:
        scores = model.ensemble.vote(pixels.channels).scores - own_effect[:, pixels.owners]
        agrees = scores.argmax(axis=0) == classes[pixels.owners]
        agreeing += np.bincount(pixels.owners, pixels.weights * agrees, len(classes))
        weights += np.bincount(pixels.owners, pixels.weights, len(classes))
    return agreeing / np.where(weights > 0, weights, np.nan)
