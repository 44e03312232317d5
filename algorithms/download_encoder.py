"""The toolbox entry that installs the encoder's weights."""

from __future__ import annotations

from collections.abc import Sequence

from qgis.core import QgsProcessingOutputFile, QgsProcessingParameterFile

from ..core import download_encoder
from ..core.features.encoder.weights import FILE_ON_HUB, HUB
from ..core.runtime.translation import tr
from . import parameters as p
from .base import Entry, Work
from .request import Request


class DownloadEncoder(Entry):
    """The entry `semilabel:downloadencoder`, which runs `download_encoder`."""

    def name(self) -> str:
        return "downloadencoder"

    def displayName(self) -> str:
        return tr("Download the encoder")

    def tags(self) -> list[str]:
        return tr("drone,aerial,deep learning,dinov2,weights").split(",")

    def help_paragraphs(self) -> Sequence[str]:
        return (
            tr(
                "Fetches a pretrained network from huggingface.co, once: 88 MB, kept in your own "
                "cache folder. Drone and aerial imagery is then mapped far better. Nothing of "
                "yours is sent."
            ),
            tr("The network is DINOv2-small, by Meta AI (Oquab et al. 2023; Apache License 2.0)."),
        )

    def initAlgorithm(self, configuration: object = None) -> None:
        file = QgsProcessingParameterFile("FILE", tr("Or install this file"), optional=True)
        help_text = tr("For a machine without a network: a copy of {url}.")
        self.add(p.explained(file, help_text.format(url=f"{HUB}/{FILE_ON_HUB}")))
        self.addOutput(QgsProcessingOutputFile("WEIGHTS", tr("The installed file")))

    def plan(self, request: Request) -> Work:
        file = request.file("FILE") or None
        return lambda request, feedback: {"WEIGHTS": str(download_encoder(file, feedback=feedback))}
