"""Fits the features to an image, and computes them for a pool of its pixels."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..imagery.band import side_layers
from ..imagery.reading.tile import Tile
from ..imagery.sampling.sampled_windows import ImageSample, PixelSample
from ..imagery.sampling.scene import Scene
from ..imagery.table.band_table import CATEGORY, EMBEDDING
from ..runtime.feedback import Progress
from ..runtime.threads import map_in_order
from .context_fitting import ViewPlan, fit_context, standardised
from .encoder.fitting import choose_encoder
from .extraction import Extractor, FeatureTile, joined
from .reading import read_features
from .scaling import FEATURE_SPREAD, BandScaling, standard_scores
from .views import BandFeatures, View

# Noise-fraction components pay off only once smoothed, where they tell similar crops apart.
# Texture is high at every edge, whatever the class, and smoothing spreads that over small objects.
VIEWS = (
    ViewPlan(steps=0, components="principal", texture=0.7),
    ViewPlan(steps=3, components="principal", texture=0.35),
    ViewPlan(steps=4, components="noise fraction", texture=0.35),
)
_POOL_PIXELS = 3000
_MOST_CODES = 32
_STATISTICS_PIXELS = 20_000
_STATISTICS_VALUES = 2**21


@dataclass(frozen=True)
class FeatureSpace:
    """All that training needs of the image. It holds for any labels.

    Attributes:
        extractor: computes the channels.
        views: the ways to see a pixel through them, from the narrowest.
        pool: unlabelled pixels from all over the image.
        pool_features: their features, as a tile of one row.
        side_views: by its band's name, a view of each side layer, which is in none of the `views`.
        encoder_note: tells the user whether the encoder is used, and how or why not.
    """

    extractor: Extractor
    views: Sequence[View]
    pool: PixelSample
    pool_features: FeatureTile
    encoder_note: str = ""
    side_views: Mapping[str, View] = field(default_factory=dict)


def fit_feature_space(scene: Scene, context: str, encoder: str, progress: Progress) -> FeatureSpace:
    """Fits features of single pixels if `context` is "off", and else of their surroundings too."""
    pool = pool_of(scene, _POOL_PIXELS)
    sampling, encoding = progress.split(1, 3)
    if context == "off":
        space = band_space(scene, standard_scores(_statistics_sample(scene).values), pool, sampling)
    else:
        space = context_space(scene, VIEWS, pool, sampling)
    return with_side_layers(scene, with_encoder(scene, space, encoder, encoding))


def pool_of(scene: Scene, size: int) -> PixelSample:
    """Unlabelled pixels from all over the image, the same in every run."""
    return scene.sample.draw(size, seed=1)


def band_space(
    scene: Scene, scaling: BandScaling, pool: PixelSample, progress: Progress
) -> FeatureSpace:
    """A feature space with one view, of each pixel's own bands."""
    scaling = scaling.alike_in(_is_embedding(scene))
    scaling = replace(scaling, gain=np.where(_is_side(scene), np.float32(0), scaling.gain))
    extractor = Extractor(BandFeatures(scaling), scene.gaps)
    return FeatureSpace(
        extractor, [View()], pool, sampled_features(scene, pool, extractor, progress)
    )


def context_space(
    scene: Scene, plan: Sequence[ViewPlan], pool: PixelSample, progress: Progress
) -> FeatureSpace:
    """The image's context features, in views that are standardised on the `pool`."""
    weights = np.where(_is_side(scene), 0, scene.stack.weights)
    features, views = fit_context(_statistics_sample(scene), plan, weights, _is_embedding(scene))
    extractor = Extractor(features, scene.gaps)
    found = sampled_features(scene, pool, extractor, progress)
    return FeatureSpace(extractor, [standardised(v, found.channels) for v in views], pool, found)


def with_encoder(
    scene: Scene, space: FeatureSpace, setting: str, progress: Progress, emphasis: float = 1
) -> FeatureSpace:
    """`space`, with the encoder's features joined to each view if the `setting` says so.

    Each view keeps its variance. `emphasis` multiplies the odds of the encoder's share of it.
    """
    fitting, sampling = progress.split(1, 2)
    context = "off" if isinstance(space.extractor.features, BandFeatures) else "auto"
    choice = choose_encoder(scene, setting, context, fitting)
    if choice.features is None:
        return replace(space, encoder_note=choice.note)
    extractor = replace(space.extractor, encoder=choice.features)
    found = sampled_features(scene, space.pool, extractor, sampling)
    own, encoded = np.split(found.channels, [len(space.pool_features.channels)])
    shapes = standardised(View(), encoded).matrix(len(encoded)) / FEATURE_SPREAD

    share = emphasis * choice.share / (emphasis * choice.share + 1 - choice.share)

    def joined_to(view: View) -> View:
        spread = np.sqrt(view.of(own).var(axis=1).sum() * share)
        colours = view.matrix(len(own)) * np.sqrt(1 - share)
        parts = (
            np.insert(colours, [len(own)] * len(encoded), 0, axis=1),
            np.pad(shapes * spread, ((0, 0), (len(own), 0))),
        )
        return replace(view, projection=np.vstack(parts).astype(np.float32))

    return FeatureSpace(extractor, [*map(joined_to, space.views)], space.pool, found, choice.note)


def with_side_layers(scene: Scene, space: FeatureSpace) -> FeatureSpace:
    """`space`, with channels and a view for each side layer. Categories are equal or not."""
    bands = scene.stack.bands
    values = space.pool.values
    side = side_layers(bands)
    if not side:
        return space
    measured = tuple(at for at in side if bands[at].kind != CATEGORY)
    categorical = [at for at in side if at not in measured]
    categories = tuple((at, code) for at in categorical for code in _commonest_codes(values[at]))
    extractor = replace(space.extractor, raw_bands=measured, categories=categories)
    own = len(space.pool_features.channels)
    channels = np.vstack([space.pool_features.channels, extractor.side_channels(values)])
    # The side layer that each channel comes from, or -1 for none.
    owners = np.array([-1] * own + list(measured) + [at for at, _ in categories])
    picks = np.eye(len(channels), len(channels) + 1)
    side_views = {bands[at].name: standardised(View(picks[owners == at]), channels) for at in side}

    def widened(view: View) -> View:
        matrix = np.insert(view.matrix(own), [own] * extractor.side_count, 0, axis=1)
        return replace(view, projection=matrix.astype(np.float32))

    return replace(
        space,
        extractor=extractor,
        views=[widened(view) for view in space.views],
        pool_features=replace(space.pool_features, channels=channels),
        side_views=side_views,
    )


def _commonest_codes(values: np.ndarray) -> list[float]:
    codes, counts = np.unique(values, return_counts=True)
    return sorted(codes[np.argsort(-counts, kind="stable")[:_MOST_CODES]].tolist())


def _is_side(scene: Scene) -> np.ndarray:
    return np.isin(np.arange(len(scene.stack.bands)), side_layers(scene.stack.bands))


def _is_embedding(scene: Scene) -> np.ndarray:
    return np.array([band.kind == EMBEDDING for band in scene.stack.bands])


def window_features(
    scene: Scene, sample: ImageSample, extractor: Extractor, progress: Progress
) -> Iterator[FeatureTile]:
    """The features of each sampled window. Only the encoder looks beyond its edges."""

    def tiles() -> Iterator[Tile]:
        for done, (values, valid) in enumerate(zip(sample.values, sample.valid)):
            progress.advance(done / len(sample.windows))
            yield Tile(np.where(valid, values, np.float32(np.nan)))

    pending = read_features(
        scene.stack, extractor, sample.windows, scene.threads, progress, tiles()
    )
    return map_in_order(lambda features: features(), pending, scene.threads)


def sampled_features(
    scene: Scene, pixels: PixelSample, extractor: Extractor, progress: Progress
) -> FeatureTile:
    """The features of sampled `pixels`, as a tile of one row."""
    tiles = window_features(scene, pixels.source, extractor, progress)
    return joined([tile.at(*picks) for tile, picks in zip(tiles, pixels.picks) if len(picks[0])])


def _statistics_sample(scene: Scene) -> PixelSample:
    size = min(_STATISTICS_PIXELS, _STATISTICS_VALUES // len(scene.stack.bands))
    return scene.sample.draw(size).with_rare_values()
