"""Turns downloads or rasters into one layer, and writes their band table."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..imagery.description import describe_stack
from ..imagery.reading.readers import Readers
from ..imagery.reading.stack import Stack, open_stack
from ..imagery.sampling.sampled_windows import pixels_of, sample_tiles
from ..imagery.table.band_table import QUALITY, REFLECTANCE, BandTable, grouped
from ..imagery.table.corrections import Corrections
from ..imagery.table.inspection import inspect
from ..inputs import FilePath, Image, sources_of
from ..output.band_table_file import Answers, as_cells
from ..output.imagery_vrt import imagery_vrt
from ..output.publishing import Outputs
from ..output.styles import COLOURS, colour_style
from ..output.table_file import TableFile
from ..output.virtual_raster import save_virtual_raster
from ..runtime.errors import ImageError, SettingError
from ..runtime.feedback import Feedback, Progress
from ..runtime.running import running
from ..runtime.translation import tr

_BRIGHT_GROUND = 0.25
_STRETCH_PIXELS = 5000


def open_imagery(
    folder: FilePath | Image,
    output: FilePath,
    *,
    band_table: FilePath | None = None,
    feedback: Feedback | None = None,
) -> list[str]:
    """Writes the virtual raster `output`, which shows all the imagery in `folder` or an archive.

    It copies no pixels, and serves as an `Image`'s raster. An `Image` can stand in for the folder,
    with its `rasters` and `bands_from`. `band_table` is a CSV file to write.
    Returns the bands' names.

    Example:
        open_imagery("downloads", "image.vrt", band_table="bands.csv")
    """
    image = folder if isinstance(folder, Image) else Image([folder])
    if not image.rasters:
        raise SettingError(tr("Choose a folder of downloads, or the rasters to open."))
    with running(feedback) as progress, Outputs(sources_of(image), progress) as outputs:
        staged = outputs.stage(output, (".vrt",))
        table_file = TableFile(outputs, band_table, (".csv",))
        stack, table = write_layer(image, staged, output, progress)
        table_file.write(as_cells(table, band_table or output))
    return [band.name for band in stack.all_bands]


def band_table_of(image: Image, feedback: Feedback) -> BandTable:
    """The band table of `image`, with any questions that inspecting it leaves open."""
    readers = Readers()
    with running(feedback) as progress, closing(readers):
        return inspect(image, readers, progress)


def save_answers(table: BandTable, answers: Answers, path: Path) -> None:
    """Writes `table` with the `answers` to a new file, and deletes it if one cannot be read."""
    with running(None) as progress, Outputs([], progress) as outputs:
        TableFile(outputs, path, (".csv",)).write(as_cells(table, path, answers))
    try:
        Corrections(path).apply(table)
    except ImageError:
        path.unlink()
        raise


def write_layer(
    image: Image, staged: Path, output: FilePath, progress: Progress
) -> tuple[Stack, BandTable]:
    """Writes to `staged` the layer that will be `output`, and its style."""
    inspecting, writing, styling = progress.split(1, 2, 1)
    readers = Readers()
    table = inspect(image, readers, inspecting)
    stack = open_stack(_as_far_as_known(table, progress), readers, progress)
    describe_stack(stack, progress)
    save_virtual_raster(imagery_vrt(stack, table, writing, output), staged, output)
    staged.with_suffix(".qml").write_text(
        _style(stack.unconverted(styling), styling), encoding="utf-8"
    )
    return stack, table


def _as_far_as_known(table: BandTable, progress: Progress) -> BandTable:
    """Warns of open questions, which this job's table is there to settle.

    Returns `table` without the quality bands that are in question.
    """
    for doubt in dict.fromkeys(row.doubt for row in table.rows if row.doubt):
        remedy = tr(
            "The layer cannot be mapped until the band table's question marks are filled in."
        )
        progress.warn(f"{doubt} {remedy}")
    usable = tuple(row for row in table.rows if not (row.doubt and row.role == QUALITY))
    return replace(table, rows=usable)


def _style(stack: Stack, progress: Progress) -> str:
    """A style for the date with the most clear ground, in true colour if it has those bands."""
    shown = []
    for bands in grouped(stack.all_bands, lambda band: band.date).values():
        by_kind = {band.common_name: band for band in bands}
        shown.append(
            [by_kind.get(name, bands[min(at, len(bands) - 1)]) for at, name in enumerate(COLOURS)]
        )
    sampled = stack.using([bands[0] for bands in shown])
    tiles = sample_tiles(sampled, stack.bounds, None, progress) if len(shown) > 1 else {}
    clear = sum(tile.known.sum(axis=(1, 2)) for tile in tiles.values())
    bands = shown[int(np.argmax(clear))]
    ranges = {band: [0, _BRIGHT_GROUND] for band in bands}
    sampled = stack.using([band for band in ranges if not band.unit.endswith(REFLECTANCE)])
    tiles = sample_tiles(sampled, stack.bounds, None, progress) if sampled.bands else {}
    if tiles:
        pixels = np.nan_to_num(np.nanpercentile(pixels_of(tiles, _STRETCH_PIXELS), [2, 98], axis=1))
        ranges |= dict(zip(sampled.bands, pixels.T.tolist()))
    return colour_style([band.index + 1 for band in bands], [ranges[band] for band in bands])
