"""Installs the encoder's weights."""

from __future__ import annotations

from pathlib import Path

from ..features.encoder.weights import install_weights, is_intact, weights_path
from ..inputs import FilePath
from ..runtime.feedback import Feedback
from ..runtime.running import running
from ..runtime.translation import tr


def download_encoder(file: FilePath | None = None, *, feedback: Feedback | None = None) -> Path:
    """Fetches the weights unless they are there, or copies them from `file`. Returns their path.

    Example:
        weights = download_encoder()
    """
    with running(feedback) as progress:
        if file or not is_intact():
            install_weights(file, progress)
        progress.info(tr("The encoder is installed in “{path}”.").format(path=weights_path()))
    return weights_path()
