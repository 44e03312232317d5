"""A model from a JSON document of today's format. Whatever is amiss raises a built-in error."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np

from ..features.context import ContextFeatures, DiffusionStep
from ..features.encoder.dinov2 import PATCH, WIDTH
from ..features.encoder.features import Cells, EncoderFeatures
from ..features.encoder.weights import NAME, SHA256
from ..features.extraction import Extractor, FeatureTile
from ..features.scaling import BandScaling
from ..features.views import BandFeatures, Features, View
from ..geometry.crs import is_known_crs
from ..geometry.grid import Grid, Window
from ..imagery.band import Band
from ..imagery.pairs.transform import ALIGNMENTS, MATCHINGS, PairTransform
from ..imagery.reading.tile import Tile
from ..imagery.sampling.gaps import GapModel
from ..imagery.table.band_table import ALL_BANDS, ANYWHERE, EDGE, KINDS, PIXELS, Fill
from ..legend import MAX_CLASSES, LabelDigests, Legend, MapClass, parse_color, tidy
from ..settings import CHOICES
from .anchors import Anchors
from .appearance import Appearance, Prototypes
from .calibration import Calibration
from .correction import BRIGHTEST_LEVEL
from .ensemble import Ensemble, Member, Scorer
from .ground import Ground
from .migrations import Document
from .model import Model
from .network import Network
from .plain_objects import PlainObjects
from .radial_basis import FALLOFFS, RadialBasis
from .svm import SupportVectorMachine

# Far beyond what training writes, and small enough that no file can exhaust the memory.
_MOST_BANDS = 2000
_MOST_CHANNELS = 256
_MOST_VIEWS = 16
_MOST_STEPS = 16
_LONGEST_REACH = 128
_LARGEST_CODE = 2**31 - 2


def read_model(document: Document) -> Model:
    """Builds the model, and classifies one pixel to check that all its parts fit together."""
    band_count = _integer(document["band_count"], 1, _LARGEST_CODE)
    bands = tuple(_band(entry, band_count) for entry in document["bands"])
    indices = [band.index for band in bands]
    check(indices == sorted(set(indices)) and 0 < len(bands) <= _MOST_BANDS, "bands")
    model = Model(
        _choice(document["method"], ("bagging", "bkmsvm")),
        dict(document["settings"]),
        band_count,
        bands,
        _appearance(document["appearance"], len(bands)),
        None if document["pixel_metres"] is None else _positive(document["pixel_metres"]),
        Extractor(
            _features(document["features"]),
            _gaps(document["gaps"], len(bands)),
            _encoder(document["encoder"]),
            tuple(_integer(at, 0, len(bands) - 1) for at in document["raw_bands"][:_MOST_CHANNELS]),
            tuple(
                (_integer(at, 0, len(bands) - 1), _number(code))
                for at, code in document["categories"][:_MOST_CHANNELS]
            ),
        ),
        _ensemble(document["ensemble"]),
        _legend(document["legend"]),
        None if document["calibration"] is None else _calibration(document["calibration"]),
        None if document["objects"] is None else _objects(document["objects"]),
        _choice(document["reads_as_stored"], (True, False)),
        tuple(map(_number, document["real_values"])),
        None if document["pair"] is None else _pair(document["pair"]),
        None if document["ground"] is None else _ground(document["ground"], len(bands)),
        None if document["anchors"] is None else _anchors(document["anchors"]),
        _integer(document["blur"], 0, _MOST_STEPS),
    )
    if anchors := model.anchors:
        width = len(model.ensemble.views[anchors.view].matrix(model.extractor.channel_count))
        fits = len(anchors.scores) == len(model.legend) and anchors.features.shape[1] == width
        check(fits and model.ground is not None, "anchors")
    with np.errstate(all="ignore"):
        probabilities = model.probabilities(_blank_features(model))
    check(bool(np.isfinite(probabilities).all()), "members")
    return model


def check(holds: bool, part: str) -> None:
    """Raises a `ValueError` that names `part` unless the condition `holds`."""
    if not holds:
        raise ValueError(f"bad {part}")


def _blank_features(model: Model) -> FeatureTile:
    window = Window(0, 0, 1, 1).grown(model.rim)
    encoder = model.extractor.encoder
    cells = None
    if encoder:
        around = encoder.cells_for(window)
        features = np.zeros((*around.shape, len(encoder.projection)))
        colours = np.zeros((*around.shape, len(encoder.pictures)))
        cells = Cells(around, features, colours, np.ones(around.shape, bool))
    values = np.zeros((len(model.bands), *window.grown(model.extractor.halo).shape), np.float32)
    found = model.extractor.extract(model.extractor.reduce(Tile(values)), window, cells)
    return replace(found, rim=model.rim)


def _pair(entry: Document) -> PairTransform:
    before, after = (_choice(each, tuple(CHOICES["logarithm"])) for each in entry["logarithms"])
    alignment = _choice(entry["alignment"], ALIGNMENTS)
    return PairTransform((before, after), alignment, _choice(entry["matching"], MATCHINGS))


def _band(entry: Document, band_count: int) -> Band:
    fill = (
        Fill(_number(each["value"]), _choice(each["where"], (ANYWHERE, ALL_BANDS, EDGE)), PIXELS)
        for each in entry["fill"]
    )
    return Band(
        _integer(entry["index"], 0, band_count - 1),
        _text(entry["name"]),
        None if entry["date"] is None else date.fromisoformat(entry["date"]),
        _text(entry["code"]),
        _text(entry["own_name"]),
        _choice(entry["is_named"], (True, False)),
        _text(entry["unit"]),
        tuple(fill),
        _choice(entry["kind"], ("", *KINDS)),
    )


def _appearance(entry: Document, bands: int) -> Appearance:
    levels = _array(entry["levels"], 1)
    percentiles = _array(entry["percentiles"], 2)
    check(
        percentiles.shape == (bands, len(levels)) and 0 <= levels[0] < levels[-1] <= 100, "levels"
    )
    check(bool((np.diff(levels) > 0).all()) and levels[1] <= BRIGHTEST_LEVEL, "levels")
    stored = entry["prototypes"]
    if stored is None:
        return Appearance(tuple(levels.tolist()), percentiles)
    centres = _array(stored["centres"], 2)
    radii = _array(stored["radii"], 1)
    shares = _array(stored["shares"], 1)
    check(
        centres.shape == (len(radii), bands) and len(shares) == len(radii) <= _MOST_CHANNELS,
        "prototypes",
    )
    check(radii.min() > 0, "radii")
    return Appearance(tuple(levels.tolist()), percentiles, Prototypes(centres, radii, shares))


def _ground(entry: Document, bands: int) -> Ground:
    height, width = (_integer(each, 1, _LARGEST_CODE) for each in entry["size"])
    grid = Grid(tuple(map(_number, entry["geotransform"])), height, width, entry["crs"])
    check(_text(grid.crs) == "" or is_known_crs(grid.crs), "crs")
    check(abs(np.linalg.det(grid.axes)) > 0, "geotransform")
    rows = np.array([_integer(each, 0, height) for each in entry["rows"]])
    columns = np.array([_integer(each, 0, width) for each in entry["columns"]])
    values = _array(entry["values"], 2)
    check(values.shape == (bands, len(rows)) == (bands, len(columns)), "ground")
    return Ground(grid, rows, columns, values)


def _features(entry: Document) -> Features:
    if _choice(entry["kind"], ("bands", "context")) == "bands":
        return BandFeatures(_scaling(entry))
    distances = tuple(_integer(each, 1, _LONGEST_REACH) for each in entry["distances"])
    edges = tuple(_positive(each) for each in entry["edges"])
    check(len(distances) == len(edges) <= _MOST_STEPS and sum(distances) <= _LONGEST_REACH, "steps")
    stages = tuple(_integer(each, 0, len(distances)) for each in entry["stages"])
    check(bool(stages) and list(stages) == sorted(set(stages)), "stages")
    components = _array(entry["components"], 2)
    check(len(components) <= _MOST_CHANNELS, "components")
    return ContextFeatures(
        _scaling(entry["scaling"]),
        components,
        _positive(entry["texture_floor"]),
        _number(entry["texture_gain"]),
        tuple(map(DiffusionStep, distances, edges)),
        _positive(entry["line_coherence"]),
        _number(entry["line_keenness"]),
        stages,
    )


def _encoder(entry: Document | None) -> EncoderFeatures | None:
    if entry is None:
        return None
    check((entry["name"], entry["sha256"]) == (NAME, SHA256), f"encoder: not {NAME}")
    pictures = _array(entry["pictures"], 2)
    projection = _array(entry["projection"], 2)
    check(len(pictures) in (3, 6) and len(projection) <= _MOST_CHANNELS, "encoder")
    check(projection.shape[1] == len(pictures) // 3 * WIDTH, "encoder")
    return EncoderFeatures(_integer(entry["cell"], 1, PATCH), pictures, projection)


def _gaps(entry: Document | None, bands: int) -> GapModel | None:
    if entry is None:
        return None
    mean, spread, noise = (_array(entry[key], 1) for key in ("mean", "spread", "noise"))
    loadings = _array(entry["loadings"], 2)
    check(len(mean) == len(spread) == len(noise) == len(loadings) == bands, "gaps")
    check(loadings.shape[1] <= _MOST_VIEWS and min(spread.min(), noise.min()) > 0, "gaps")
    side_layers = tuple(_integer(at, 0, bands - 1) for at in entry["side_layers"][: bands - 1])
    return GapModel(mean, spread, loadings, noise, side_layers)


def _scaling(entry: Document) -> BandScaling:
    offset = _array(entry["offset"], 1)
    gain = _array(entry["gain"], 1)
    lowest, highest = _number(entry["lowest"]), _number(entry["highest"])
    check(offset.shape == gain.shape and lowest < highest, "scaling")
    return BandScaling(offset, gain, lowest, highest)


def _ensemble(entry: Document) -> Ensemble:
    check(len(entry["views"]) <= _MOST_VIEWS, "views")
    members = tuple(
        Member(
            _scorer(each["scorer"]),
            _integer(each["view"], 0, _MOST_VIEWS),
            _positive(each["weight"]),
        )
        for each in entry["members"]
    )
    voting = _choice(entry["voting"], tuple(CHOICES["voting"]))
    return Ensemble(tuple(map(_view, entry["views"])), members, voting)


def _view(projection: Any) -> View:
    check(projection is None or len(projection) <= _MOST_CHANNELS, "views")
    return View(None if projection is None else _array(projection, 2))


def _scorer(entry: Document) -> Scorer:
    if _choice(entry["kind"], ("radial", "network", "svm")) == "radial":
        centres = _array(entry["centres"], 2)
        widths = _array(entry["widths"], 1)
        output = _array(entry["output"], 2)
        check(widths.min() > 0 and len(widths) == len(centres), "widths")
        return RadialBasis(centres, widths, output, _choice(entry["falloff"], FALLOFFS))
    if entry["kind"] == "network":
        return Network(_array(entry["hidden"], 2), _array(entry["output"], 2))
    vectors = _array(entry["vectors"], 2)
    counts = np.array([_integer(each, 0, len(vectors)) for each in entry["vector_counts"]])
    check(counts.sum() == len(vectors) and len(counts) <= MAX_CLASSES, "vector_counts")
    return SupportVectorMachine(
        _positive(entry["gamma"]),
        vectors,
        counts,
        _array(entry["coefficients"], 2),
        _array(entry["intercepts"], 2),
    )


def _anchors(entry: Document) -> Anchors:
    features = _array(entry["features"], 2)
    scores = _array(entry["scores"], 2)
    places = np.array([[_integer(at, 0, _LARGEST_CODE) for at in each] for each in entry["places"]])
    own_shares = _array(entry["own_shares"], 1)
    check(places.shape == (len(features), 2), "anchors")
    check(scores.shape[1] == len(own_shares) == len(features), "anchors")
    view = _integer(entry["view"], 0, _MOST_VIEWS)
    reach = _integer(entry["reach"], 1, _LONGEST_REACH)
    return Anchors(view, features, places, reach, scores, own_shares)


def _calibration(entry: Document) -> Calibration:
    return Calibration(
        _positive(entry["temperature"]),
        _integer(entry["view"], 0, _MOST_VIEWS),
        _array(entry["examples"], 2),
        _positive(entry["reach"]),
    )


def _objects(entry: Document) -> PlainObjects:
    bonuses = _array(entry["bonuses"], 1)
    textures = _array(entry["textures"], 1)
    check(bonuses.min() > 0, "bonuses")
    check(textures[0] < textures[-1], "textures")
    views = _view(entry["view"]), _view(entry["texture"])
    return PlainObjects(
        *views, _scorer(entry["scorer"]), _positive(entry["sharpness"]), bonuses, textures
    )


def _legend(entry: Document) -> Legend:
    classes = tuple(
        MapClass(
            _integer(each["code"], -_LARGEST_CODE, _LARGEST_CODE),
            _text(each["name"]),
            parse_color(each["color"]),
            _text(each["label"]),
        )
        for each in entry["classes"]
    )
    codes = [each.code for each in classes]
    check(codes == sorted(set(codes)) and 2 <= len(codes) <= MAX_CLASSES, "class codes")
    check(all(each.color for each in classes), "colour")
    training = entry["trained_on"]
    check(all(re.fullmatch("[0-9a-f]+", each) for each in training["digests"]), "digests")
    digests = LabelDigests(
        _text(training["crs"]), _positive(training["step"]), tuple(training["digests"])
    )
    return Legend(classes, _choice(entry["clusters"], (True, False)), digests)


def _choice(value: Any, allowed: tuple[Any, ...]) -> Any:
    check(value in allowed, f"value: not one of {allowed}")
    return value


def _text(value: Any) -> str:
    value.encode("utf-8")  # fails for what is not text, and for half a character
    return tidy(value)


def _integer(value: Any, least: int, greatest: int) -> int:
    check(type(value) is int and least <= value <= greatest, "whole number")
    return int(value)


def _number(value: Any) -> float:
    _array(value, 0)
    return float(value)


def _positive(value: Any) -> float:
    check(bool(_array(value, 0) > 0), "number: not above 0")
    return float(value)


def _array(nested: Any, dimensions: int) -> np.ndarray:
    with np.errstate(over="ignore"):
        array = np.array(nested, np.float32)
    check(array.ndim == dimensions and array.size > 0 and bool(np.isfinite(array).all()), "numbers")
    return array
