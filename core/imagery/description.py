"""Tells the user what the band table says, and what became of it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from ..geometry.crs import crs_name
from ..geometry.grid import outline
from ..geometry.ground_area import distance_text
from ..runtime.feedback import Progress
from ..runtime.translation import tr
from .band import Band
from .mappable import Mappable
from .reading.acquisition import PlacedAcquisition
from .reading.masks import Mask
from .reading.stack import Stack
from .sampling.gaps import GapModel
from .sampling.lattices import lattices
from .table.band_table import DATA, FOLDER, IGNORED, OPTICAL, PIXELS, BandSource, grouped
from .table.corrections import fill_text
from .table.quality import ALPHA, SCHEMES

_MOST_NAMED = 16
_MOST_FILES_NAMED = 60
_MASK_PIXELS = 2**19


def describe_stack(stack: Stack, progress: Progress) -> None:
    """Logs the grid, the table folded by date, what each mask hides, and what was left out."""
    grid = stack.grid
    progress.info(
        tr("Image: {columns} × {rows} pixels{size}, {bands} band(s), {crs}.").format(
            columns=grid.columns,
            rows=grid.rows,
            size=tr(" of {size}").format(size=distance_text(grid, 1)) if grid.crs else "",
            bands=len(stack.bands),
            crs=crs_name(grid.crs),
        )
    )
    for line in folded_table(stack, progress):
        progress.info(tr("{}: {}. Values: {}. Fill: {}. From {}.").format(*line))
    for note in layout_notes(stack, progress):
        progress.info(note)
    for is_surprising, note in ignored_notes(stack, _MOST_FILES_NAMED):
        if is_surprising:
            progress.warn(note)
        else:
            progress.info(note)
    for warning in stack.table.warnings:
        progress.warn(warning)
    _warn_of_fill([f"{value:g}" for value in stack.table.guessed_fill], progress)


def describe_rare_fill(stack: Mappable, progress: Progress) -> None:
    """Warns of the fill that only reading the pixels has found."""
    values = {value for part in stack.parts for value in part.readers.rare_fill}
    _warn_of_fill(sorted(values)[:_MOST_FILES_NAMED], progress)


def _warn_of_fill(values: Sequence[str], progress: Progress) -> None:
    if values:
        progress.warn(
            tr(
                "The image has values that look like fill, by how they lie: {values}. They count "
                "as nodata. If they are real, tick “Zeros and fill values are data” (KEEP_ZEROS)."
            ).format(values=", ".join(values))
        )


def folded_header() -> tuple[str, ...]:
    """The columns of `folded_table`."""
    return tr("Date"), tr("Bands"), tr("Values"), tr("Fill"), tr("From, and masked")


def folded_table(stack: Stack, progress: Progress) -> list[tuple[str, ...]]:
    """A line for each date. In brackets is how each thing is known."""
    lines: list[tuple[str, ...]] = []
    by_title = {each.title: each for each in stack.acquisitions}
    bands = grouped(stack.all_bands, lambda band: band.date)
    for date, rows in grouped(stack.table.having(DATA), lambda row: row.date).items():
        fills = (f"{fill_text([f])} [{f.basis}]" for row in rows for f in row.fill)
        sources = (by_title[title] for title in dict.fromkeys(row.acquisition for row in rows))
        lines.append(
            (
                f"{date}{_basis_text(rows, 'date')}" if date else tr("No date"),
                _listed(band.undated_name for band in bands[date]) + _basis_text(rows, "name"),
                _listed(map(_values_text, rows), "; "),
                _listed(fills) or tr("none"),
                "; ".join(_masked_text(each, stack, progress) for each in sources),
            )
        )
    return lines


def layout_notes(stack: Stack, progress: Progress) -> list[str]:
    """What was stacked, joined, cut or resampled, and what the user's own mask hides."""
    dates = {band.date for band in stack.all_bands}
    notes = []
    if len(dates) > 1:
        notes.append(tr("Stacked {count} dates.").format(count=len(dates)))
    by_key = grouped(stack.table.having(DATA), lambda row: row.key).values()
    titles_by_key = [tuple(dict.fromkeys(row.acquisition for row in rows)) for rows in by_key]
    for titles in dict.fromkeys(titles_by_key):
        if len(titles) > 1:
            quoted = _listed(f"“{title}”" for title in titles)
            notes.append(tr("Joined side by side, as a mosaic: {titles}.").format(titles=quoted))
    if len(stack.sites) > 1:
        pattern = tr("The rasters lie apart, at {count} sites. If they should not, check each CRS.")
        notes.append(pattern.format(count=len(stack.sites)))
    for each in stack.acquisitions:
        notes += [note.format(layer=each.title) for note in _alignment_notes(each, stack)]
    if stack.mask:
        notes.append(_mask_note(stack, stack.mask, progress))
    return notes


def ignored_notes(stack: Stack, most: int | None = None) -> list[tuple[bool, str]]:
    """For each reason, whether it calls for a warning, and the files or bands left out."""
    notes = []
    by_file = grouped(stack.table.rows, lambda row: row.path)
    for reason, rows in grouped(stack.table.having(IGNORED), lambda row: row.reason).items():
        names = []
        for path, own in grouped(rows, lambda row: row.path).items():
            bands = _listed(row.own_name or str(row.band) for row in own)
            is_whole = len(own) == len(by_file[path])
            file = own[0].file_in_folder
            names.append(
                file if is_whole else tr("{file} (band {bands})").format(file=file, bands=bands)
            )
        note = tr("Ignored, because {reason}: {files}.")
        files = _listed(names, most=most or len(names))
        is_surprising = rows[0].basis.get("role") in (PIXELS, FOLDER)
        notes.append((is_surprising, note.format(reason=reason, files=files)))
    return notes


def describe_gaps(
    bands: Sequence[Band], pixels: np.ndarray, gaps: GapModel | None, progress: Progress
) -> None:
    """Logs how many of the sampled (bands, pixels) lack a band, and what becomes of them."""
    missing = np.isnan(pixels)
    partial = missing.any(axis=0)
    if not partial.any():
        return
    worst = bands[int(missing.sum(axis=1).argmax())].name
    if gaps is None:
        progress.warn(
            tr(
                "About {share:.1%} of the pixels lack a band, most often “{band}”, and stay nodata "
                "because gaps are skipped."
            ).format(share=partial.mean(), band=worst)
        )
        return
    mapped = gaps.impute(pixels)[1] > 0
    progress.info(
        tr(
            "About {share:.1%} of the pixels lack a band, most often “{band}”, and are filled from "
            "their other bands. That is {values:.1%} of all values."
        ).format(share=(partial & mapped).mean(), band=worst, values=(missing & mapped).mean())
    )
    if not mapped.all():
        progress.warn(
            tr(
                "About {share:.1%} of the pixels lack too many bands to be mapped, and stay "
                "nodata. "
                "Add a date on which they are clear."
            ).format(share=1 - mapped.mean())
        )


def _listed(texts: Iterable[str], separator: str = ", ", most: int = _MOST_NAMED) -> str:
    distinct = list(dict.fromkeys(texts))
    shown = distinct[:most]
    if len(distinct) > most:
        shown.append(tr("and {count} more").format(count=len(distinct) - most))
    return separator.join(shown)


def _basis_text(rows: Sequence[BandSource], field: str) -> str:
    bases = _listed(row.basis[field] for row in rows if field in row.basis)
    return f" [{bases}]" if bases else ""


def _values_text(row: BandSource) -> str:
    steps = [
        f"× {row.scale:g}{_basis_text([row], 'scale')}" if row.scale != 1 else "",
        f"{row.offset:+g}{_basis_text([row], 'offset')}"
        if row.offset or "offset" in row.basis
        else "",
    ]
    text = " ".join(filter(None, steps)) or tr("as stored")
    kind = "" if row.kind in ("", OPTICAL) else row.kind + _basis_text([row], "kind")
    what = ", ".join(filter(None, (kind, row.unit)))
    return f"{what}: {text}" if what else text


def _masked_text(acquisition: PlacedAcquisition, stack: Stack, progress: Progress) -> str:
    parts = []
    for row in acquisition.quality:
        counts = stack.readers.value_counts(row, progress)
        scheme = SCHEMES[row.scheme]
        codes = np.array([*counts], float)
        pixels = np.array([*counts.values()], float)
        if scheme is not ALPHA:
            pixels = pixels * (codes != scheme.fill)
        share = _percent(pixels[scheme.hides(codes)].sum() / max(pixels.sum(), 1))
        pattern = tr("{share} transparent") if scheme is ALPHA else tr("{share} cloud, by {band}")
        band = scheme.name if scheme.fill is not None else f"{row.own_name} ({scheme.name})"
        parts.append(pattern.format(share=share, band=band + _basis_text([row], "scheme")))
    return f"{acquisition.title}: {', '.join(parts) or tr('no cloud mask')}"


def _mask_note(stack: Stack, mask: Mask, progress: Progress) -> str:
    inside = seen = 0
    for window in next(lattices([mask.bounds], _MASK_PIXELS)):
        progress.check()
        inside = inside + int(mask.read(window).sum())
        seen = seen + window.size
    share = 1 - inside / seen * mask.bounds.size / stack.grid.window.size
    scheme = tr(", read as {scheme},").format(scheme=mask.scheme) if mask.scheme else ""
    pattern = tr("The mask “{layer}”{scheme} hides {share} of the grid.")
    return pattern.format(layer=mask.title, scheme=scheme, share=_percent(share))


def _percent(share: float) -> str:
    return f"{share:.2%}" if 0 < min(share, 1 - share) < 0.01 else f"{share:.0%}"


def _alignment_notes(acquisition: PlacedAcquisition, stack: Stack) -> list[str]:
    files = [stack.readers.aligned(row, stack.grid) for row in acquisition.data]
    grids = {each.reader.grid for each in files}
    is_cut = any(outline(grid, stack.grid).size > 1.02 * acquisition.bounds.size for grid in grids)
    notes = []
    if is_cut or all(each.is_resampled for each in files):
        notes.append(
            tr("“{layer}” is aligned to the finest grid, over the ground that most bands cover.")
        )
    if stack.grid.crs and not all(grid.crs for grid in grids):
        notes.append(tr("“{layer}” has no CRS, and is taken to share that of the others."))
    return notes
