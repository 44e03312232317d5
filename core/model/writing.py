"""A model as a JSON document. Every key is spelt out, so that a rename cannot change the format."""

from __future__ import annotations

from dataclasses import asdict

import numpy as np

from ..features.context import ContextFeatures
from ..features.encoder.features import EncoderFeatures
from ..features.encoder.weights import NAME, SHA256
from ..features.scaling import BandScaling
from ..features.views import BandFeatures, Features, View
from ..imagery.band import Band
from ..imagery.sampling.gaps import GapModel
from ..legend import Legend
from .anchors import Anchors
from .appearance import Appearance
from .calibration import Calibration
from .ensemble import Ensemble, Scorer
from .ground import Ground
from .migrations import Document
from .model import Model
from .network import Network
from .plain_objects import PlainObjects
from .radial_basis import RadialBasis
from .svm import SupportVectorMachine


def write_model(model: Model) -> Document:
    """The `model` as a JSON document, with all keys but `format` and `version`."""
    return {
        "method": model.method,
        "settings": {name: np.array(value).item() for name, value in model.settings.items()},
        "band_count": model.band_count,
        "bands": [_band(band) for band in model.bands],
        "real_values": list(model.real_values),
        "appearance": _appearance(model.appearance),
        "pixel_metres": model.pixel_metres,
        "ground": _ground(model.ground) if model.ground else None,
        "reads_as_stored": model.reads_as_stored,
        "pair": asdict(model.pair) if model.pair else None,
        "features": _features(model.extractor.features),
        "encoder": _encoder(model.extractor.encoder) if model.extractor.encoder else None,
        "raw_bands": list(model.extractor.raw_bands),
        "categories": [list(each) for each in model.extractor.categories],
        "gaps": _gaps(model.extractor.gaps) if model.extractor.gaps else None,
        "ensemble": _ensemble(model.ensemble),
        "anchors": _anchors(model.anchors) if model.anchors else None,
        "blur": model.blur,
        "calibration": _calibration(model.calibration) if model.calibration else None,
        "objects": _objects(model.objects) if model.objects else None,
        "legend": _legend(model.legend),
    }


def _band(band: Band) -> Document:
    return {
        "index": band.index,
        "name": band.common_name,
        "date": band.date and band.date.isoformat(),
        "code": band.code,
        "own_name": band.own_name,
        "is_named": band.is_named,
        "unit": band.unit,
        "kind": band.kind,
        "fill": [{"value": fill.value, "where": fill.where} for fill in band.fill],
    }


def _features(features: Features) -> Document:
    if isinstance(features, BandFeatures):
        return {"kind": "bands", **_scaling(features.scaling)}
    if not isinstance(features, ContextFeatures):
        raise TypeError(f"{type(features).__name__} cannot be saved in a model")
    return {
        "kind": "context",
        "scaling": _scaling(features.scaling),
        "components": features.components.tolist(),
        "texture_floor": features.texture_floor,
        "texture_gain": features.texture_gain,
        "distances": [step.length for step in features.steps],
        "edges": [step.edge for step in features.steps],
        "line_coherence": features.line_coherence,
        "line_keenness": features.line_sensitivity,
        "stages": list(features.stages),
    }


def _encoder(encoder: EncoderFeatures) -> Document:
    return {
        "name": NAME,
        "sha256": SHA256,
        "cell": encoder.cell,
        "pictures": encoder.pictures.tolist(),
        "projection": encoder.projection.tolist(),
    }


def _ensemble(ensemble: Ensemble) -> Document:
    return {
        "voting": ensemble.voting,
        "views": [_view(view) for view in ensemble.views],
        "members": [
            {"view": member.view, "weight": member.weight, "scorer": _scorer(member.scorer)}
            for member in ensemble.members
        ],
    }


def _view(view: View) -> object:
    return None if view.projection is None else view.projection.tolist()


def _appearance(appearance: Appearance) -> Document:
    prototypes = None
    if appearance.prototypes:
        prototypes = {
            "centres": appearance.prototypes.centres.tolist(),
            "radii": appearance.prototypes.radii.tolist(),
            "shares": appearance.prototypes.shares.tolist(),
        }
    return {
        "levels": list(appearance.levels),
        "percentiles": appearance.percentiles.tolist(),
        "prototypes": prototypes,
    }


def _ground(ground: Ground) -> Document:
    grid = ground.grid
    return {
        "crs": grid.crs,
        "geotransform": list(grid.geotransform),
        "size": [grid.rows, grid.columns],
        "rows": ground.rows.tolist(),
        "columns": ground.columns.tolist(),
        "values": ground.values.tolist(),
    }


def _gaps(gaps: GapModel) -> Document:
    return {
        "mean": gaps.mean.tolist(),
        "spread": gaps.spread.tolist(),
        "loadings": gaps.loadings.tolist(),
        "noise": gaps.noise.tolist(),
        "side_layers": list(gaps.side_layers),
    }


def _scaling(scaling: BandScaling) -> Document:
    return {
        "offset": scaling.offset.tolist(),
        "gain": scaling.gain.tolist(),
        "lowest": scaling.lowest,
        "highest": scaling.highest,
    }


def _scorer(scorer: Scorer) -> Document:
    if isinstance(scorer, RadialBasis):
        return {
            "kind": "radial",
            "falloff": scorer.falloff,
            "centres": scorer.centres.tolist(),
            "widths": scorer.widths.tolist(),
            "output": scorer.output.tolist(),
        }
    if isinstance(scorer, Network):
        return {
            "kind": "network",
            "hidden": scorer.hidden.tolist(),
            "output": scorer.output.tolist(),
        }
    if isinstance(scorer, SupportVectorMachine):
        return {
            "kind": "svm",
            "gamma": float(scorer.gamma),
            "vectors": scorer.vectors.tolist(),
            "vector_counts": scorer.vector_counts.tolist(),
            "coefficients": scorer.coefficients.tolist(),
            "intercepts": scorer.intercepts.tolist(),
        }
    raise TypeError(f"{type(scorer).__name__} cannot be saved in a model")


def _anchors(anchors: Anchors) -> Document:
    return {
        "view": anchors.view,
        "features": anchors.features.tolist(),
        "places": anchors.places.tolist(),
        "reach": anchors.reach,
        "scores": anchors.scores.tolist(),
        "own_shares": anchors.own_shares.tolist(),
    }


def _calibration(calibration: Calibration) -> Document:
    return {
        "temperature": calibration.temperature,
        "view": calibration.view,
        "examples": calibration.examples.tolist(),
        "reach": calibration.reach,
    }


def _objects(objects: PlainObjects) -> Document:
    return {
        "view": _view(objects.view),
        "texture": _view(objects.texture),
        "scorer": _scorer(objects.scorer),
        "sharpness": objects.sharpness,
        "bonuses": objects.bonuses.tolist(),
        "textures": objects.textures.tolist(),
    }


def _legend(legend: Legend) -> Document:
    training = legend.trained_on
    return {
        "clusters": legend.clusters,
        "classes": [
            {"code": c.code, "name": c.name, "color": c.color, "label": c.label} for c in legend
        ],
        "trained_on": {"crs": training.crs, "step": training.step, "digests": [*training.digests]},
    }
