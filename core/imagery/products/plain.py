"""A raster of no known product is data, whatever its name. Its name may only say which band."""

from __future__ import annotations

from .layer import ANGLE, CLOUD, FMASK, OBSERVATION, QA_PIXEL, SCL, Layer, band_layer
from .names import find_words, telling_words

# These name a cloud mask and nothing else. The file's pixels must still be such codes.
_MASKS = {"scl": SCL, "qa_pixel": QA_PIXEL, "c?fmask": FMASK, "clouds?_?mask": CLOUD}
_DESCRIBED_EXTRAS = {
    r"(sun|solar|view|sensor)_?(azimuth|zenith)\w*|incidence(_angle)?|^angle": ANGLE,
    r"qa\d*|qc": OBSERVATION,
}


def plain_file(name: str) -> Layer:
    """What the one band of a file of this `name` holds."""
    words = telling_words(name)
    for pattern, mask in _MASKS.items():
        if find_words(f"({pattern})$", words):
            return Layer(mask=mask)
    return band_layer(words)


def plain_description(description: str) -> Layer:
    """What a band of this `description` holds. The file declares it, so everyday words count."""
    words = telling_words(description)
    if words in ("cloud", "clouds"):
        return Layer(mask=CLOUD)
    for pattern, extra in _DESCRIBED_EXTRAS.items():
        if find_words(f"({pattern})$", words):
            return Layer(extra=extra)
    return plain_file(description)
