"""The corners that a live map cuts to show a slow image soon, and the order in which it stops."""

from __future__ import annotations

from dataclasses import replace
from enum import Enum, auto

from ..features.encoder.fitting import is_fine
from ..features.encoder.weights import is_installed
from ..imagery.opened_image import OpenedImage
from ..imagery.reading.stack import Stack
from ..imagery.sampling.scene import Scene
from ..methods.prepared import Settings

_QUICKLY_ENCODED_PIXELS = 2**21
# Each window of the sample costs the encoder about a third of a second.
_DRAFT_WINDOWS = 10


class Draft(Enum):
    """A corner that is cut."""

    # A large JPEG 2000 file is read at a quarter of its size.
    COARSE_PIXELS = auto()
    NO_ENCODER = auto()
    # The encoder sees the labels, the view, and only a few other places.
    FEW_WINDOWS = auto()
    NONE = auto()

    @property
    def following(self) -> Draft:
        """The draft that replaces this one."""
        return Draft.FEW_WINDOWS if self is Draft.NO_ENCODER else Draft.NONE

    def inputs_for(self, scene: Scene, settings: Settings) -> tuple[Scene, Settings]:
        """The scene and the settings from which this draft is prepared."""
        if self is Draft.FEW_WINDOWS:
            return scene.thinned(_DRAFT_WINDOWS), settings
        if self is not Draft.NONE and _is_slow_to_encode(scene.stack.parts[0], settings):
            return scene, replace(settings, encoder="off")
        return scene, settings


def first_draft(opened: OpenedImage, settings: Settings) -> Draft:
    """The roughest draft that an image calls for, once it is `opened` as a draft."""
    if any(stack.readers.has_overviews_open for stack in opened.stacks):
        return Draft.COARSE_PIXELS
    if _is_slow_to_encode(opened.stacks[0], settings):
        return Draft.NO_ENCODER
    return Draft.NONE


def _is_slow_to_encode(stack: Stack, settings: Settings) -> bool:
    is_used = settings.encoder == "on" or (settings.encoder == "auto" and is_fine(stack))
    return is_used and is_installed() and stack.extent.size > _QUICKLY_ENCODED_PIXELS
