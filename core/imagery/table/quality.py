"""The schemes by which quality bands mark cloud, shadow, cirrus and fill."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Scheme:
    """A pixel is hidden if it has one of the `codes`, or any of the `bits` set.

    Attributes:
        values: all that a band of this scheme can hold.
        bit_pairs: for the lower of two bits, the numbers that they may hold to hide a pixel.
        fill: the code that lies where the image has no data.
        bright, dark: the codes that lie on cloud or snow, and on shadow or water.
    """

    name: str
    values: range | tuple[int, ...]
    codes: tuple[int, ...] = ()
    bits: int = 0
    bit_pairs: tuple[tuple[int, tuple[int, ...]], ...] = ()
    fill: int | None = None
    bright: tuple[int, ...] = ()
    dark: tuple[int, ...] = ()

    def hides(self, values: np.ndarray) -> np.ndarray:
        """Which of a band's `values` hide the ground. NaN does."""
        hidden = np.isnan(values)
        if self.bits:
            hidden |= np.nan_to_num(values).astype(np.int32) & self.bits != 0
        for bit, numbers in self.bit_pairs:
            hidden |= np.isin(np.nan_to_num(values).astype(np.int32) >> bit & 0b11, numbers)
        for code in self.codes:
            hidden |= values == code
        return hidden

    def fits(self, values: np.ndarray) -> bool:
        """Whether a band of this scheme can hold these distinct `values`."""
        return all(value.is_integer() and int(value) in self.values for value in values.tolist())


_BYTE = range(2**8)
_WORD = range(2**16)

# No data, saturated or defective, cloud shadow, cloud of medium and high probability, thin cirrus.
SCL = Scheme("SCL", range(12), codes=(0, 1, 3, 8, 9, 10), fill=0, bright=(8, 9, 11), dark=(3,))
# Bits 0 to 4: fill, dilated cloud, cirrus, cloud, cloud shadow.
QA_PIXEL = Scheme("QA_PIXEL", _WORD, bits=0b11111, fill=1)
# Bits 0 to 3: cirrus, cloud, next to cloud or shadow, cloud shadow.
HLS_FMASK = Scheme("HLS Fmask", _BYTE, bits=0b1111, fill=255)
# 0 land, 1 water, 2 shadow, 3 snow, 4 cloud.
FMASK_4 = Scheme(
    "Fmask 4", (*range(5), 255), codes=(2, 4, 255), fill=255, bright=(3, 4), dark=(1, 2)
)
# 1 land, 2 cloud, 3 shadow, 4 snow, 5 water.
PYTHON_FMASK = Scheme("python-fmask", range(6), codes=(0, 2, 3), fill=0, bright=(2, 4), dark=(3, 5))
# Bits 10 and 11: opaque cloud and cirrus.
QA60 = Scheme("QA60", (0, 1024, 2048, 3072), bits=0b11 << 10)
# Bit 2 is shadow and bit 10 cloud. Bits 0 and 1 say cloudy or mixed, and 8 and 9 how much cirrus.
MODIS_STATE = Scheme(
    "MODIS state", _WORD, bits=1 << 2 | 1 << 10, bit_pairs=((0, (1, 2)), (8, (2, 3))), fill=65535
)
ZERO_IS_CLEAR = Scheme("0 is clear", _BYTE, bits=0xFF, bright=(1, 255))
ZERO_IS_CLOUD = Scheme("0 is cloud", _BYTE, codes=(0,), bright=(0,))
# It marks where there is no image, so it also counts where clouds are kept.
ALPHA = Scheme("alpha", _WORD, codes=(0,), fill=0)

SCHEMES = {
    scheme.name: scheme
    for scheme in (
        SCL, QA_PIXEL, HLS_FMASK, FMASK_4, PYTHON_FMASK, QA60, MODIS_STATE, ZERO_IS_CLEAR,
        ZERO_IS_CLOUD, ALPHA,
    )
}  # fmt: skip
