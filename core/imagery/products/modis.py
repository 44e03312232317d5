"""MODIS surface reflectance and vegetation indices, as HDF or from AppEEARS."""

from ..table import quality
from ..table.band_table import REFLECTANCE
from .layer import ANGLE, OBSERVATION, STATE, Layer
from .product import Product, numbered_bands

MODIS = Product(
    "MODIS",
    credit="MODIS data courtesy of NASA.",
    scenes=(r"m[oy]d(09|13)[agq][aq1-3]",),
    tile=r"(h\d\dv\d\d)",
    code=r"(?:sur_refl_)?b0(?P<number>[1-7])(?:_1)?",
    bands=numbered_bands("red", "nir08", "blue", "green", "swir12", "swir16", "swir22"),
    masks={r"(sur_refl_)?state(_1km(_1)?)?$|stateqa$": Layer(mask=STATE)},
    scheme=quality.MODIS_STATE,
    extras={
        r"(sensor|solar|view|sun|relative)_?(zenith|azimuth)\w*|szen|vzen|raz": ANGLE,
        r"qc(_\w+)?|day_of_(the_)?year|pixel_reliability|vi_quality|q_scan\w*": OBSERVATION,
        r"range_1|(num_observations|gflags|orbit_pnt|granule_pnt|obscov|iobs_res)\w*": OBSERVATION,
    },
    scale=1e-4,
    fill=-28672,
    units={0: REFLECTANCE},
    encodes_stacks=True,
)
