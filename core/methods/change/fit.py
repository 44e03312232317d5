"""Fits a map of change without labels: its confident pixels train the bagging chain."""

from __future__ import annotations

from dataclasses import asdict, replace

import numpy as np

from ...features.at_pixels import features_at
from ...features.extraction import Extractor
from ...features.scaling import BandScaling
from ...features.space import fit_feature_space
from ...features.views import BandFeatures, View
from ...imagery.pairs.stack import PairStack
from ...imagery.sampling import PixelSample
from ...imagery.scene import Scene
from ...labels.classes import SortedLabels
from ...labels.labelled_pixels import LabelledPixels
from ...model.ensemble import Ensemble, Member
from ...model.model import Model
from ...model.network import Network
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ...settings import BaggingSettings, ChangeSettings
from ...table import Table
from ..bagging.fit import fit_bagging
from ..fitted import Fitted, model_of
from .classes import change_legend
from .confident_pixels import ConfidentPixels, confident_pixels

_DRAWN_PIXELS, _DRAWN_VALUES = 200_000, 2**23
# Past so many times the threshold a pixel has changed, even if no sample is of its kind.
_CEILING = 2.0
# Where the sample shows no change, this percentile of its magnitudes stands in for the threshold.
_CALM_PERCENTILE, _LEAST_THRESHOLD = 99.5, 1.5
_STEEPNESS = 50
_SAMPLE_FIELDS = {"code": int, "class": str}


def fit_unlabelled_change(
    scene: Scene, pair: PairStack, settings: ChangeSettings, progress: Progress
) -> Fitted:
    """`pair` is the stack of the `scene`."""
    drawn = scene.sample.draw(min(_DRAWN_PIXELS, _DRAWN_VALUES // len(pair.bands)), settings.seed)
    found = confident_pixels(pair, drawn, settings.cluster_count or 1, settings.seed)
    if found is None:
        return _without_examples(scene, drawn, settings)
    sampling, extracting, fitting = progress.split(2, 1, 2)
    pixels = _as_labels(drawn, found)
    space = fit_feature_space(scene, "auto", settings.encoder, sampling)
    features = features_at(
        pair, space.extractor, pixels.rows, pixels.columns, scene.threads, extracting
    )
    chain = BaggingSettings(seed=settings.seed, encoder=settings.encoder)
    model = fit_bagging(scene, space, pixels, features, chain, fitting, unchanged=0).model
    model = _with_ceiling(model, _CEILING * found.threshold)
    note = tr(
        "The classifier learned from {changed} surely changed and {unchanged} surely unchanged "
        "pixels, on either side of the magnitude {threshold:.3g}. Any difference counts, "
        "a season's too. Add labels to say which you mean."
    ).format(
        changed=np.count_nonzero(found.classes),
        unchanged=np.count_nonzero(found.classes == 0),
        threshold=found.threshold,
    )
    rows = [(pixels.legend[at].code, pixels.legend[at].name) for at in pixels.classes]
    points = pair.grid.centres(pixels.rows, pixels.columns)
    samples = Table(_SAMPLE_FIELDS, rows, points, pair.grid.crs)
    return Fitted(model, samples, (pixels.values, pixels.classes), [space.encoder_note, note])


def _as_labels(drawn: PixelSample, found: ConfidentPixels) -> LabelledPixels:
    kinds = range(1, found.classes.max() + 1)
    numbered = [tr("change {number}").format(number=number) for number in kinds]
    legend = change_legend(numbered if len(kinds) > 1 else [tr("change")])
    places, own = found.places, np.arange(len(found.places))
    return LabelledPixels(
        SortedLabels([], legend, [], []),
        legend,
        drawn.rows[places],
        drawn.columns[places],
        found.classes,
        own,
        own,
        drawn.values.T[places],
    )


def _with_ceiling(model: Model, ceiling: float) -> Model:
    """With one more member, which votes for change wherever the magnitude exceeds `ceiling`."""
    (view,), members = model.ensemble.views, model.ensemble.members
    widened = np.insert(np.asarray(view.projection), -1, 0, axis=1)
    magnitude = np.eye(1, widened.shape[1], widened.shape[1] - 2, np.float32)
    member = Member(_change_above(ceiling, ceiling, len(model.legend), 0), view=1)
    return replace(
        model,
        extractor=replace(model.extractor, raw_bands=(len(model.bands) - 1,)),
        ensemble=Ensemble((View(widened), View(magnitude)), (*members, member)),
    )


def _change_above(start: float, unit: float, classes: int, bias: float) -> Network:
    """Every class but the first gets `bias`, and more for each `unit` of magnitude past `start`."""
    output = [[0, 0], *[[_STEEPNESS / unit, bias]] * (classes - 1)]
    return Network(np.array([[1, -start]], np.float32), np.array(output, np.float32))


def _without_examples(scene: Scene, drawn: PixelSample, settings: ChangeSettings) -> Fitted:
    """A bare threshold, which still finds a small, strong change between the sampled windows."""
    bands, legend = len(scene.stack.bands), change_legend([tr("change")])
    threshold = _CEILING * max(np.percentile(drawn.values[-1], _CALM_PERCENTILE), _LEAST_THRESHOLD)
    scaling = BandScaling(np.zeros(bands, np.float32), np.ones(bands, np.float32), 0, 1e30)
    magnitude = View(np.eye(1, bands + 1, bands - 1, np.float32))
    extractor = Extractor(BandFeatures(scaling))
    ensemble = Ensemble.of_equals(magnitude, [_change_above(0, threshold, 2, -_STEEPNESS)])
    note = tr(
        "In a sample from all over the image, the dates differ only as haze, gain and noise do. "
        "So only pixels whose magnitude exceeds {threshold:.3g} are mapped as change. To find a "
        "fainter change, label some of it."
    ).format(threshold=threshold)
    return Fitted(
        model_of(scene, "bagging", asdict(settings), extractor, ensemble, legend),
        Table(_SAMPLE_FIELDS, [], np.empty((0, 2)), scene.stack.grid.crs),
        (drawn.values.T, np.zeros(len(drawn.rows), int)),
        [note],
    )
