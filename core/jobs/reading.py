"""Reads what both methods learn from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..assessment.validation import HeldOut, held_out_pixels
from ..imagery.opened_image import OpenedImage
from ..imagery.sampling.scene import Scene
from ..inputs import Image, Labels
from ..labels.classes import SortedLabels, sort_into_classes
from ..labels.labelled_pixels import LabelledPixels
from ..labels.old_map import OldMap, in_codes_of
from ..labels.on_fill import values_shown_to_be_data
from ..legend import FOUND
from ..mapping.old_maps import OldMapSource
from ..methods.label_checks import gather_labels, sort_labels
from ..runtime.errors import LabelError
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from ..settings import ChangeSettings

# Mapping this many pixels takes about as long as fitting.
_PIXELS_PER_FIT = 6e6


@dataclass(frozen=True)
class Inputs:
    """The `scene`, the training `labels`, and the pixels under those and the validation labels."""

    scene: Scene
    labels: SortedLabels | None
    pixels: LabelledPixels | None
    held_out: HeldOut | None
    old_map: OldMap | None = None

    def require_two_classes(self) -> None:
        """Stops if there are labels, but not of two classes on valid pixels."""
        count = len(self.pixels.legend) if self.pixels else 0
        if self.labels and count < 2:
            raise LabelError(
                tr(
                    "Field “{field}” of “{layer}” has {count} class(es) on valid pixels, and a map "
                    "needs two. Add labels, and check the layer's selection, filter and CRS. To "
                    "map one class against the rest, use “Find one class”."
                ).format(field=self.labels.field, layer=self.labels.name, count=count)
            )

    def require_presences(self) -> None:
        """Stops unless the one class that is to be found has a label on a valid pixel."""
        if not (self.pixels and FOUND in self.pixels.legend.codes):
            raise LabelError(
                tr(
                    "No presence is left on a valid pixel. Check that their layer has features, in "
                    "the right CRS, and that no absence lies on them."
                )
            )

    @property
    def mapping_effort(self) -> float:
        """About how long mapping takes, where fitting takes 1."""
        return 0.2 + self.scene.stack.extent.size / _PIXELS_PER_FIT


def read_inputs(
    images: Sequence[Image],
    labels: Labels | Sequence[Labels] | None,
    validation: Labels | None,
    threads: int | None,
    progress: Progress,
    pair: ChangeSettings | None = None,
    old_map: OldMapSource | None = None,
) -> Inputs:
    """Reads the labels and one image or, with the settings of a `pair`, two dates.

    It checks the labels before it opens the image, so that a wrong field is refused at once.
    """
    opening, checking, sampling, laying, gathering, withholding = progress.split(
        2, 1, 2 * len(images), 2 if old_map else 0, 2, 1 if validation else 0
    )
    known = sort_labels(labels, pair, progress) if labels else None
    names = known.legend.texts if known else ()
    withheld = sort_into_classes(validation, progress, names) if validation else None
    opened = OpenedImage(images, pair, threads, opening)
    real = [values_shown_to_be_data(s, known, checking) if known else [] for s in opened.stacks]
    scene = opened.scene(real, sampling)
    old = old_map.laid_on(scene.stack, laying) if old_map else None
    if old and known:
        known = in_codes_of(old, known)
    pixels = gather_labels(scene, known, gathering) if known and known.labels else None
    held_out = held_out_pixels(scene, withheld, known, withholding) if withheld else None
    return Inputs(scene, known, pixels or None, held_out, old)
