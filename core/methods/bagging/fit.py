"""Fits semilabeled bagging to an image's features and labelled pixels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Callable

import numpy as np

from ...features.extraction import FeatureTile
from ...features.space import FeatureSpace
from ...features.views import View
from ...imagery.scene import Scene
from ...labels.grouping import touching_groups
from ...labels.labelled_pixels import LabelledPixels
from ...model.ensemble import Ensemble
from ...model.model import Model
from ...runtime.arrays import softmax
from ...runtime.feedback import Progress
from ...settings import BaggingSettings
from ..fitted import model_of
from ..samples import Samples
from .chain import Link, train_chain
from .confidence import fit_calibration
from .cross_validation import LeftOut, leave_out, weigh_views
from .distillation import distil
from .kernel_ridge import telling_rows
from .learners import learner_for
from .nearness import nearness_scores
from .true_share import with_true_share


@dataclass(frozen=True)
class BaggingFit:
    """A `model`, and how it came about.

    Attributes:
        view_weights: the share of each of the feature space's views.
        view: those views joined, as the members saw them.
        labelled: the labelled pixels in that view.
        chain: the members.
        left_out: how well the labels predict each other.
        accuracy: theirs, with each class counted by its area, and how many labels that is worth.
        smaller_model: the model that so many of the first members would make.
    """

    model: Model
    view_weights: np.ndarray
    view: View
    labelled: Samples
    chain: Sequence[Link]
    left_out: LeftOut
    accuracy: tuple[float, float]
    smaller_model: Callable[[int], Model]


def fit_bagging(
    scene: Scene,
    space: FeatureSpace,
    pixels: LabelledPixels,
    features: FeatureTile,
    settings: BaggingSettings,
    progress: Progress,
    unchanged: int | None = None,
) -> BaggingFit:
    """Weighs the views, trains the chain, distils its vote, and calibrates the result.

    In a map of change, the class `unchanged` is as likely as the image shows, not the labels.
    """
    groups = touching_groups(pixels.rows, pixels.columns, pixels.classes, pixels.shapes)

    def seen_in(view: View) -> Samples:
        return Samples(view.of(features.channels).T, pixels.classes, groups)

    view_weights = weigh_views([seen_in(view) for view in space.views], scene.threads)
    view = space.joined_view(view_weights, features)
    labelled, pool = seen_in(view), view.of(space.pool_features.channels).T
    hint: np.ndarray | float = 0.0
    if settings.context != "off":
        places = [np.column_stack([each.rows, each.columns]) for each in (pixels, space.pool)]
        hint = nearness_scores(labelled, places[0], pool, places[1])

    chain: list[Link] = []
    learner = learner_for(settings, progress.check)
    for link in train_chain(learner, labelled, pool, settings, hint, scene.threads):
        chain.append(link)
        progress.advance(len(chain) / (settings.members + 1))

    if unchanged is not None:
        chain = with_true_share(chain, labelled, unchanged)

    left_out = leave_out(labelled)
    shares = softmax(np.mean([link.scores for link in chain], axis=0)).mean(axis=1)
    accuracy = left_out.accuracy(shares)

    def model(members: int) -> Model:
        ensemble = _ensemble(chain[:members], view, labelled, pool, settings)
        fitted = model_of(
            scene, "bagging", asdict(settings), space.extractor, ensemble, pixels.legend
        )
        if settings.voting == "majority":
            return fitted
        scores = ensemble.vote(space.pool_features.channels).scores
        return replace(fitted, calibration=fit_calibration(labelled.x, scores, *accuracy))

    return BaggingFit(
        model(len(chain)), view_weights, view, labelled, chain, left_out, accuracy, model
    )


def _ensemble(
    chain: Sequence[Link],
    view: View,
    labelled: Samples,
    pool: np.ndarray,
    settings: BaggingSettings,
) -> Ensemble:
    """A soft vote is distilled as a whole. A majority vote needs every member."""
    if settings.voting == "majority" and settings.learner != "kernel":
        return Ensemble.of_equals(view, [link.scorer for link in chain], "majority")
    labelled = labelled.take(telling_rows(labelled))
    scores = [np.hstack([link.scores, link.scorer.scores(labelled.x.T)]) for link in chain]
    votes = [np.mean(scores, axis=0)] if settings.voting == "soft" else scores
    networks = [distil(pool, labelled, each) for each in votes]
    return Ensemble.of_equals(view, networks, settings.voting)
