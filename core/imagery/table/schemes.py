"""Finds the scheme of a quality band: its name offers some, and its pixels decide among them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ..products import layer
from ..products.product import Product
from ..reading.readers import Readers
from . import quality
from .band_table import NAME, PIXELS, BandSource
from .probes import as_stored, finest_grid, probe, without_any_fill
from .quality import Scheme

_BY_FAMILY = {
    layer.SCL: (quality.SCL,),
    layer.QA_PIXEL: (quality.QA_PIXEL,),
    layer.FMASK: (quality.FMASK_4, quality.PYTHON_FMASK),
    layer.QA60: (quality.QA60,),
    layer.STATE: (quality.MODIS_STATE,),
    layer.FLAG: (quality.ZERO_IS_CLEAR,),
    layer.CLOUD: (quality.SCL, quality.FMASK_4, quality.PYTHON_FMASK),
}
_BINARY = (quality.ZERO_IS_CLEAR, quality.ZERO_IS_CLOUD)
_PROBED_VALUES = 2**20
# Fewer pixels of a code than this say nothing of what it lies on.
_LEAST_PIXELS = 10
# Cloud is this many times brighter than the other pixels in every band. Land beside water is not.
_BRIGHT = 1.5


def with_scheme(
    row: BandSource,
    product: Product | None,
    data: Sequence[BandSource],
    readers: Readers,
    progress: Progress,
) -> BandSource:
    """A quality row with its scheme, or with a doubt, or ignored. `data` are the rows it masks."""
    counts = readers.value_counts(row, progress)
    values = np.array(sorted(counts), float)
    schemes = [each for each in _offered(row.scheme, product, values) if each.fits(values)]
    if len(values) == 1 and row.scheme in (layer.CLOUD, layer.FMASK):  # no cloud is that even
        schemes = sorted(schemes, key=lambda each: each.hides(values)[0])[:1]
    if not schemes:
        reason = tr("its values, from {low:g} to {high:g}, are not the codes of a cloud mask")
        return replace(row, scheme="").ignored(
            PIXELS, reason.format(low=values[0], high=values[-1])
        )
    if _agree(schemes, values):
        return row.knowing(NAME if len(schemes) == 1 else PIXELS, scheme=schemes[0].name)
    misfits = _misfits(row, data, readers)
    least = min(map(misfits, schemes))
    schemes = [each for each in schemes if misfits(each) == least]
    if _agree(schemes, values) or (row.scheme == layer.CLOUD and tuple(schemes) == _BINARY):
        return row.knowing(PIXELS, scheme=schemes[0].name)
    doubt = tr("“{file}” holds the codes {codes}, which can be read as {schemes}.").format(
        file=row.raster.title,
        codes=", ".join(f"{value:g}" for value in values),
        schemes=tr(" or as ").join(f"“{each.name}”" for each in schemes),
    )
    return replace(row, scheme="", doubt=doubt)


def is_binary(values: Sequence[float]) -> bool:
    """Whether a band of these distinct values is a plain mask."""
    return set(values) <= {0, 1} or set(values) <= {0, 255}


def _offered(family: str, product: Product | None, values: np.ndarray) -> Sequence[Scheme]:
    own = product.scheme if product else None
    if family in (layer.QA60, layer.FLAG, layer.STATE) or not len(values):
        return _BY_FAMILY[family]
    if family == layer.FMASK and (
        own is quality.HLS_FMASK or values[values != 255].max(initial=0) > 5
    ):
        return (quality.HLS_FMASK,)
    if is_binary(values.tolist()) and (len(values) > 1 or family == layer.CLOUD):
        return _BINARY
    if family == layer.CLOUD and values.max() > 255:
        return (quality.QA_PIXEL,)
    if family == layer.CLOUD and own:  # sits names HLS after the sensor that took it
        fits_another = any(each.fits(values) for each in _BY_FAMILY[family])
        if own is quality.HLS_FMASK or not fits_another:
            return (quality.HLS_FMASK,)
        if own is quality.SCL:
            return (own,)
    return _BY_FAMILY[family]


def _agree(schemes: Sequence[Scheme], values: np.ndarray) -> bool:
    return len({tuple(each.hides(values)) for each in schemes}) == 1


def _misfits(
    row: BandSource, data: Sequence[BandSource], readers: Readers
) -> Callable[[Scheme], int]:
    """A function that counts the codes not lying on bright, dark or no ground as a scheme says."""
    ground = [as_stored(without_any_fill(each)) for each in data[:3]]
    found = probe([*ground, row], finest_grid(data, readers), readers, _PROBED_VALUES)
    bands = found[:-1]
    codes = found[-1]
    has_data = ~np.isnan(bands).any(axis=0)
    is_empty = {}
    ratios = {}
    for code in np.unique(codes[~np.isnan(codes)]).tolist():
        own = codes == code
        if own.sum() >= _LEAST_PIXELS:
            is_empty[code] = has_data[own].mean() < 0.5
            if not is_empty[code] and (has_data & ~own).any():
                inside, outside = (np.median(bands[:, has_data & x], axis=1) for x in (own, ~own))
                ratios[code] = (inside / outside).min()

    def misfits(scheme: Scheme) -> int:
        return (
            sum(empty != (code == scheme.fill) for code, empty in is_empty.items())
            + sum(ratios[code] < _BRIGHT for code in scheme.bright if code in ratios)
            + sum(ratios[code] > _BRIGHT for code in scheme.dark if code in ratios)
        )

    return misfits
