"""The confident pixels of a pair as labels, which guide its map until the user's own do."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace

import numpy as np

from ...features.at_pixels import features_at
from ...features.extraction import FeatureTile, joined
from ...features.space import FeatureSpace
from ...imagery.pairs.stack import PairStack
from ...imagery.scene import Scene
from ...labels.classes import SortedLabels
from ...labels.labelled_pixels import LabelledPixels
from ...runtime.arrays import distances
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ...settings import ChangeSettings
from .classes import change_legend
from .confident_pixels import confident_pixels

Labelled = tuple[LabelledPixels, FeatureTile]

_DRAWN_PIXELS, _DRAWN_VALUES = 200_000, 2**23
# A confident pixel gives way to a label of another class that is this much nearer to it than the
# nearest confident pixel of another class is.
_OVERRULING_NEARNESS = 0.5


@dataclass(frozen=True)
class Guide:
    """`examples` have code 1 for no change, on either side of the magnitude `threshold`."""

    examples: Labelled
    threshold: float

    def corrected_by(self, labelled: Labelled, space: FeatureSpace) -> Labelled:
        """The user's labels, and those examples that they do not contradict."""
        view = space.joined_view(np.ones(len(space.views)) / len(space.views))
        (own, own_features), (user, user_features) = self.examples, labelled
        x, labels = (view.of(each.channels).T for each in (own_features, user_features))
        own_codes, user_codes = (np.array(p.legend.codes)[p.classes] for p in (own, user))
        to_user, to_own = (
            np.where(own_codes[:, None] == codes, np.inf, distances(x, others)).min(axis=1)
            for codes, others in ((user_codes, labels), (own_codes, x))
        )
        kept = np.flatnonzero((to_user >= _OVERRULING_NEARNESS * to_own) | np.isinf(to_own))
        own = replace(own, shapes=own.shapes + user.shapes.max() + 1).take(kept)
        classes = {each.code: each for each in (*own.legend, *user.legend)}
        legend = replace(user.legend, classes=tuple(classes[code] for code in sorted(classes)))
        arrays = {
            field.name: np.concatenate([getattr(each, field.name) for each in (user, own)])
            for field in fields(user)[2:]
        }
        arrays["classes"] = np.searchsorted(legend.codes, np.append(user_codes, own_codes[kept]))
        pixels = LabelledPixels(user.labels, legend, **arrays).without_empty_classes()
        return pixels, joined([user_features, own_features.at(0 * kept, kept)])


def find_guide(
    scene: Scene, pair: PairStack, space: FeatureSpace, settings: ChangeSettings, progress: Progress
) -> Guide:
    """`pair` is the stack of the `scene`."""
    drawn = scene.sample.draw(min(_DRAWN_PIXELS, _DRAWN_VALUES // len(pair.bands)), settings.seed)
    found = confident_pixels(pair, drawn, settings.cluster_count or 1, settings.seed)
    kinds = range(1, found.classes.max() + 1)
    numbered = [tr("change {number}").format(number=number) for number in kinds]
    legend = change_legend([tr("change")] if len(kinds) == 1 else numbered)
    rows, columns, own = (
        drawn.rows[found.places],
        drawn.columns[found.places],
        np.arange(len(found.places)),
    )
    values, no_labels = drawn.values.T[found.places], SortedLabels([], legend, [], [])
    pixels = LabelledPixels(no_labels, legend, rows, columns, found.classes, own, own, values)
    features = features_at(pair, space.extractor, rows, columns, scene.threads, progress)
    return Guide((pixels, features), found.threshold)
