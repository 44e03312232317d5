"""Decides whether and how to use the encoder on an image, and fits its features."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from ...geometry.ground_area import distance_text, pixel_metres
from ...imagery.band import side_layers
from ...imagery.mappable import Learnable
from ...imagery.sampling.scene import Scene
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from .dinov2 import PATCH, WIDTH
from .features import EncoderFeatures
from .picture import fit_picture
from .weights import NAME, SIZE, install_weights, is_installed
from .windows import encoded_cells

# Up to this pixel size, land cover has shapes that the network knows from photographs.
_FINE_METRES = 2.0
# A smaller image never counts as fine.
_FEWEST_PIXELS = 200**2
# The encoder's share of the features' variance, on fine and on coarse imagery.
_FINE_SHARE = 0.65
_COARSE_SHARE = 0.15
# Large images with small pixels are shown at half their resolution, in a quarter of the time.
_HALVED_METRES = 0.35
_HALVED_PIXELS = 30e6
# A field of a satellite image is smaller than a patch, unless the image is enlarged.
_ENLARGED_CELL = 2
_ENLARGED_PIXELS = 1e6
# How many principal components of the tokens are kept.
_COMPONENTS = 48
# Components that change from patch to patch outline things. Smooth ones mostly tell places apart.
_DETAIL_POWER = 0.25
# The components are fitted on at most so many pieces of the image, of so many cells a side.
_FITTED_PIECES = 64
_PIECE_CELLS = 14
# The colours' stretch is fitted on so many pixels.
_STRETCHED_PIXELS = 20_000


@dataclass(frozen=True)
class EncoderChoice:
    """The `features`, or None; their `share` of the variance; and a `note` for the user."""

    features: EncoderFeatures | None
    share: float
    note: str


def is_fine(stack: Learnable) -> bool:
    """Whether `auto` would use the encoder. Without a pixel size, a photograph counts as fine."""
    if sum(site.size for site in stack.frame.sites) < _FEWEST_PIXELS:
        return False
    if (metres := pixel_metres(stack.grid)) is not None:
        return metres <= _FINE_METRES * 1.01
    names = {band.common_name for band in stack.parts[0].bands}
    return names - {"nir"} == {"red", "green", "blue"}


def offer() -> str:
    """The sentence that offers the encoder for fine imagery, where its weights are missing."""
    return tr(
        "Imagery this fine is mapped far better with the encoder: run “Download the encoder” "
        "once ({size:.0f} MB)."
    ).format(size=SIZE / 1e6)


def choose_encoder(scene: Scene, setting: str, context: str, progress: Progress) -> EncoderChoice:
    """What the setting `encoder` means for this image. Only "on" ever downloads."""
    must_fetch = setting == "on" and not is_installed()
    fetching, fitting = progress.split(1 if must_fetch else 0, 1)
    if note := _reason_against(scene.stack, setting, context):
        return EncoderChoice(None, 0, tr("The encoder is not used. {reason}").format(reason=note))
    if not is_installed():
        install_weights(None, fetching)
    pictures, phrase = _fit_pictures(scene)
    unfitted = EncoderFeatures(
        _cell_size(scene.stack), pictures, np.eye(WIDTH * len(pictures) // 3, dtype=np.float32)
    )
    note = tr("The encoder {name} is used. It sees {colours} in patches of {size}.").format(
        name=NAME, colours=phrase, size=distance_text(scene.stack.grid, 2 * unfitted.cell)
    )
    features = replace(unfitted, projection=_fit_projection(scene, unfitted, fitting))
    return EncoderChoice(features, _FINE_SHARE if is_fine(scene.stack) else _COARSE_SHARE, note)


def _reason_against(stack: Learnable, setting: str, context: str) -> str:
    """Why the encoder is not used, or an empty string if it is."""
    if setting == "off":
        return tr("ENCODER is off.")
    if setting != "auto":
        return ""
    if context == "off":
        return tr("CONTEXT is off.")
    if not is_fine(stack):
        return tr(
            "It pays only on images of over 200 × 200 pixels of {metres:g} m or less."
        ).format(metres=_FINE_METRES)
    return "" if is_installed() else offer()


def _fit_pictures(scene: Scene) -> tuple[np.ndarray, str]:
    """The colour mixing of the image, or of each date of a pair, and a phrase that describes it."""
    # A draft shows the network the same colours, so that its tokens serve the exact map too.
    pixels = (scene.whole_sample or scene.sample).draw(_STRETCHED_PIXELS).values
    parts = scene.stack.parts
    pictures = np.zeros((len(parts), 3, len(pixels) + 1), np.float32)
    phrases = []
    start = 0
    for picture, part in zip(pictures, parts):
        side = side_layers(part.bands)
        seen = [at for at in range(len(part.bands)) if at not in side]
        own = [start + at for at in seen]
        picture[:, [*own, -1]], phrase = fit_picture([part.bands[at] for at in seen], pixels[own])
        start += len(part.bands)
        phrases.append(phrase)
    return np.vstack([*pictures]), "; ".join(dict.fromkeys(phrases))


def _cell_size(stack: Learnable) -> int:
    pixels = sum(site.size for site in stack.frame.sites)
    if not is_fine(stack):
        return _ENLARGED_CELL if pixels <= _ENLARGED_PIXELS else PATCH // 2
    is_small = (pixel_metres(stack.grid) or np.inf) <= _HALVED_METRES
    return PATCH if is_small and pixels > _HALVED_PIXELS else PATCH // 2


def _fit_projection(scene: Scene, unreduced: EncoderFeatures, progress: Progress) -> np.ndarray:
    """The principal components of the standardised tokens, weighted by their detail."""
    # The unlabelled pixels lie in the sampled windows, so those are encoded in any case.
    side = _PIECE_CELLS * unreduced.cell
    pieces = [piece for window in scene.sample.windows for piece in window.tiles(side)]
    pieces = pieces[:: math.ceil(len(pieces) / _FITTED_PIECES)]
    encoded = encoded_cells(scene.stack, scene.gaps, unreduced, pieces, scene.threads, progress)
    values = []
    steps = []
    for done, cells in enumerate(encoded):
        progress.advance(done / len(pieces))
        values.append(cells.features[cells.valid])
        steps.append(np.diff(cells.features, axis=0)[cells.valid[1:] & cells.valid[:-1]])
        steps.append(np.diff(cells.features, axis=1)[cells.valid[:, 1:] & cells.valid[:, :-1]])
    tokens = np.vstack(values)
    covariance = _mean_products(tokens - tokens.mean(axis=0))
    spreads = np.sqrt(np.diag(covariance)) + 1e-3
    _, eigenvectors = np.linalg.eigh(covariance / np.outer(spreads, spreads))
    axes = eigenvectors.T[::-1][:_COMPONENTS] / spreads
    component_steps = np.vstack(steps) @ axes.T.astype(np.float32)
    details, directions = np.linalg.eigh(_mean_products(component_steps))
    weighting = directions * (np.maximum(details, 0) + 1e-6) ** _DETAIL_POWER @ directions.T
    return (weighting @ axes).astype(np.float32)


def _mean_products(rows: np.ndarray) -> np.ndarray:
    return (rows.T @ rows).astype(float) / max(len(rows), 1)
