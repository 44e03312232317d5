"""Why some labels gave no pixel to train on."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from ..imagery.mappable import Learnable
from ..imagery.sampling.gaps import GapModel
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from .labelled_pixels import LabelledPixels
from .rasterised import RasterisedLabels

# Finding a cause reads the image, so a layer of thousands of unused labels is only counted.
_MOST_EXPLAINED = 200


def explain_unused(
    stack: Learnable,
    gaps: GapModel | None,
    rasterised: RasterisedLabels,
    pixels: LabelledPixels,
    progress: Progress,
) -> None:
    """Warns of the features that are not among `pixels`, by cause."""
    labels = rasterised.labels
    unused = np.setdiff1d(np.arange(len(labels.labels)), pixels.features)
    if rasterised.is_cover.any():
        unused = np.setdiff1d(unused, rasterised.features[rasterised.is_cover])
        progress.info(
            tr(
                "The polygons cover the ground, so their pixels were drawn by area, and a small "
                "one may give none. To keep their classes in place, give them as OLD_MAP."
            )
        )
    placed = np.isin(unused, rasterised.features)
    causes = defaultdict(list, {tr("they lie off the image"): unused[~placed].tolist()})
    boxes = np.array([shape.window.box for shape in rasterised.shapes])
    for feature in unused[placed][:_MOST_EXPLAINED].tolist():
        progress.check()
        causes[_cause(stack, gaps, rasterised, boxes, feature)].append(feature)
    unexplained = unused[placed][_MOST_EXPLAINED:].tolist()
    causes[tr("there are too many to give each its cause")] = unexplained
    for cause, features in causes.items():
        if features:
            progress.warn(
                tr("{count} feature(s) gave no pixel, because {cause}: {features}.").format(
                    count=len(features), cause=cause, features=labels.describe(features)
                )
            )


def _cause(
    stack: Learnable,
    gaps: GapModel | None,
    rasterised: RasterisedLabels,
    boxes: np.ndarray,
    feature: int,
) -> str:
    index = int(np.flatnonzero(rasterised.features == feature)[0])
    shape = rasterised.shapes[index]
    for window in shape.window.intersection(stack.grid.window).tiles(stack.tile_size()):
        covered = shape.burn(window)
        if covered.any():
            break
    else:
        return tr("they lie off the image")
    if stack.mask and not (covered & stack.mask.read(window)).any():
        return tr("they lie outside the mask")
    is_clouded = (covered & stack.frame.clouds(window)).any()
    covered &= stack.read(window).imputed(gaps)[1] > 0
    if is_clouded and not covered.any():
        return tr(
            "a quality band marks them as cloud or shadow (if it mistakes sand, roofs or water "
            "for that, set CLOUDS=keep)"
        )
    if not covered.any():
        return tr("they lie on nodata or cloud")
    other_classes = set()
    for other in np.flatnonzero(window.touches(boxes) & (rasterised.features != feature)):
        shared = rasterised.shapes[other].window.intersection(window)
        if (rasterised.shapes[other].burn(shared) & covered[shared.slices_in(window)]).any():
            other_classes.add(rasterised.classes[other])
    if other_classes - {rasterised.classes[index]}:
        return tr("a label of another class lies on the same pixels")
    return tr("a label of the same class has their pixels already")
