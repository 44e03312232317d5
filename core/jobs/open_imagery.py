"""Turns a folder of downloaded products into one layer."""

from __future__ import annotations

import os
from collections.abc import Mapping

from ..imagery.cloud_census import CloudCensus, count_clouds
from ..imagery.description import describe_stack
from ..imagery.sheets import CloudSource
from ..imagery.stack import Stack, open_stack
from ..inputs import FilePath, Image
from ..output.imagery_vrt import imagery_vrt
from ..output.publishing import Outputs
from ..output.styles import true_colour_style
from ..output.virtual_raster import save_virtual_raster
from ..products.granules import holds_products, no_product
from ..runtime.feedback import Feedback, Progress
from ..runtime.running import running
from ..runtime.translation import tr


def open_imagery(
    folder: FilePath, output: FilePath, *, feedback: Feedback | None = None
) -> list[str]:
    """Writes the virtual raster `output`, which shows every product in `folder` or an archive.

    It copies no pixels, and serves as an `Image`'s raster. Returns its bands' names.
    """
    if not holds_products(os.fspath(folder)):
        raise no_product(os.fspath(folder))
    with running(feedback) as progress, Outputs([], progress) as outputs:
        staged = outputs.stage(output, (".vrt",))
        stack = open_stack(Image([folder]))
        describe_stack(stack, progress)
        censuses = _count_clouds(stack, progress)
        save_virtual_raster(imagery_vrt(stack, censuses), staged, output)
        style = true_colour_style(*_clearest_colours(stack, censuses))
        staged.with_suffix(".qml").write_text(style, encoding="utf-8")
    return [band.name for band in stack.all_bands]


def _count_clouds(stack: Stack, progress: Progress) -> dict[CloudSource, CloudCensus]:
    sheets = [each.sheet for layer in stack.layers for each in layer]
    censuses = {}
    for sheet, step in zip(sheets, progress.split(*[1] * len(sheets))):
        cloud = tr("no cloud mask")
        if mask := sheet.clouds:
            censuses[mask] = count_clouds(mask, step)
            cloud = tr("{share:.0%} cloud").format(share=censuses[mask].share)
        progress.info(f"{sheet.date}, {sheet.product}, {sheet.tile}: {cloud}")
    return censuses


def _clearest_colours(stack: Stack, censuses: Mapping[CloudSource, CloudCensus]) -> list[int]:
    """The numbers of the red, green and blue bands of the date with the most clear ground."""

    def clear_area(layer: int) -> float:
        area = 0.0
        for each in stack.layers[layer]:
            mask = each.sheet.clouds
            share = censuses[mask].clear / mask.reader.grid.window.size if mask else 0.5
            area += share * each.bounds.size
        return area

    clearest = max(range(len(stack.layers)), key=clear_area)
    numbers = {b.name.split()[-1]: b.index + 1 for b in stack.all_bands if b.layer == clearest}
    return [numbers.get(colour, min(numbers.values())) for colour in ("red", "green", "blue")]
