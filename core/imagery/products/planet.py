"""PlanetScope scenes. A file holds all its bands, and older ones do not describe them."""

from ..table.band_table import REFLECTANCE
from .layer import FLAG, OBSERVATION, Layer
from .product import Product

PLANETSCOPE = Product(
    "PlanetScope",
    scenes=(r"analytic(ms)?_sr|3b_analytic(ms)?|udm2",),
    levels={1: "toa", 2: "sr"},
    stacks={
        4: ("blue", "green", "red", "nir"),
        8: ("coastal", "blue", "green05", "green", "yellow", "red", "rededge", "nir"),
    },
    # Shadow, heavy haze and cloud.
    masks={"udm2$": Layer(mask=FLAG, mask_bands=(3, 5, 6))},
    extras={"udm": OBSERVATION},
    scale=1e-4,
    fill=0,
    units={2: REFLECTANCE},
    encodes_stacks=True,
)
