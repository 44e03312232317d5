"""Saves and loads a model as JSON. docs/model-format.md describes the format."""

from __future__ import annotations

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..inputs import FilePath
from ..learning.context import Context, View
from ..learning.ensemble import VOTING_RULES, Ensemble, Member, Scorer
from ..learning.network import Network
from ..learning.scaling import BandScaling
from ..learning.svm import SupportVectorMachine
from ..legend import MAX_CLASSES, Legend, MapClass, parse_color, tidy
from ..runtime.errors import ModelError
from ..runtime.translation import tr
from .model import Band, Features, Model

FORMAT = "semilabel-model"
VERSION = 1

_LONGEST_STEP = 64
_KINDS = {BandScaling: "bands", Context: "context", Network: "network", SupportVectorMachine: "svm"}


def save_model(model: Model, path: FilePath) -> None:
    document = {"format": FORMAT, "version": VERSION, **_plain(model)}
    text = json.dumps(document, default=_plain, ensure_ascii=False, allow_nan=False)
    Path(path).write_text(text + "\n", encoding="utf-8")


def load_model(path: FilePath) -> Model:
    try:
        document = json.loads(Path(path).read_bytes())
        _check(document["format"] == FORMAT, "format")
        if document["version"] > VERSION:
            raise ModelError(
                tr(
                    "Model “{path}” has the newer format version {found}; this Semilabel reads "
                    "up to {known}. Update the plugin."
                ).format(path=path, found=document["version"], known=VERSION)
            )
        _check(document["version"] == VERSION, "version")
        model = _model(document)
        _try_out(model)
    except OSError as error:
        raise ModelError(
            tr("Cannot read model “{path}”: {reason}. Check the path.").format(
                path=path, reason=error.strerror
            )
        ) from error
    except (ValueError, LookupError, TypeError, ArithmeticError) as error:
        raise ModelError(
            tr(
                "“{path}” is damaged, or is not a Semilabel model ({reason}). "
                "Restore it from a copy, or train again."
            ).format(path=path, reason=f"{type(error).__name__}: {error}")
        ) from error
    return model


def _plain(value: Any) -> Any:
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if not is_dataclass(value):
        raise TypeError(f"{type(value).__name__} cannot be saved in a model")
    kind = {"kind": _KINDS[type(value)]} if type(value) in _KINDS else {}
    return kind | {field.name: getattr(value, field.name) for field in fields(value)}


def _model(document: dict[str, Any]) -> Model:
    ensemble, legend = document["ensemble"], document["legend"]
    members = (Member(int(each["view"]), _scorer(each["scorer"])) for each in ensemble["members"])
    classes = (
        MapClass(int(c["code"]), tidy(c["name"]), parse_color(str(c["color"])), tidy(c["label"]))
        for c in legend["classes"]
    )
    bands = (
        Band(int(b["index"]), str(b["name"]), float(b["low"]), float(b["median"]), float(b["high"]))
        for b in document["bands"]
    )
    return Model(
        str(document["method"]),
        dict(document["settings"]),
        int(document["band_count"]),
        tuple(bands),
        _features(document["features"]),
        Ensemble(tuple(members), ensemble["voting"]),
        Legend(tuple(classes), bool(legend["clusters"])),
    )


def _features(entry: dict[str, Any]) -> Features:
    if entry["kind"] == "bands":
        return _scaling(entry)
    _check(entry["kind"] == "context", "kind of features")
    _check(all(1 <= each <= _LONGEST_STEP for each in entry["distances"]), "distances")
    return Context(
        _scaling(entry["scaling"]),
        _numbers(entry["components"]),
        float(entry["texture_floor"]),
        float(entry["texture_gain"]),
        tuple(map(int, entry["distances"])),
        tuple(map(float, entry["edges"])),
        float(entry["line_coherence"]),
        float(entry["line_keenness"]),
        tuple(View(int(view["steps"]), _numbers(view["projection"])) for view in entry["scales"]),
    )


def _scaling(entry: dict[str, Any]) -> BandScaling:
    offset, gain = _numbers(entry["offset"]), _numbers(entry["gain"])
    _check(offset.shape == gain.shape, "scaling")
    return BandScaling(offset, gain, float(entry["lowest"]), float(entry["highest"]))


def _scorer(entry: dict[str, Any]) -> Scorer:
    if entry["kind"] == "network":
        return Network(_numbers(entry["hidden"]), _numbers(entry["output"]))
    _check(entry["kind"] == "svm", "kind of member")
    _check(sum(entry["vector_counts"]) == len(entry["vectors"]), "vector_counts")
    return SupportVectorMachine(
        float(entry["gamma"]),
        _numbers(entry["vectors"]),
        np.array(entry["vector_counts"], int),
        _numbers(entry["coefficients"]),
        _numbers(entry["intercepts"]),
    )


def _numbers(nested: list[Any]) -> np.ndarray:
    array = np.array(nested, np.float32)
    _check(bool(np.isfinite(array).all()), "numbers")
    return array


def _try_out(model: Model) -> None:
    """Classifying one pixel shows whether all the parts fit together."""
    codes, indices = model.legend.codes, [band.index for band in model.bands]
    _check(codes == sorted(set(codes)) and 2 <= len(codes) <= MAX_CLASSES, "class codes")
    _check(all(each.color and abs(each.code) < 2**31 - 1 for each in model.legend), "classes")
    _check(indices == sorted(set(indices)) and 0 <= indices[0] <= indices[-1], "bands")
    _check(indices[-1] < model.band_count, "band_count")
    _check(model.ensemble.voting in VOTING_RULES, "voting")
    _check(min(member.view for member in model.ensemble.members) >= 0, "view")
    side = 2 * model.features.halo + 1
    values = np.zeros((len(indices), side, side), np.float32)
    scores = model.scores(values, np.ones((side, side), bool))
    _check(scores.shape == (len(codes), 1) and bool(np.isfinite(scores).all()), "members")


def _check(holds: bool, part: str) -> None:
    if not holds:
        raise ValueError(f"bad {part}")
