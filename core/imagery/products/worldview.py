"""WorldView, GeoEye and QuickBird, as Maxar delivers them."""

from .layer import PREVIEW, UNUSED_BAND
from .product import Product

WORLDVIEW = Product(
    "WorldView",
    scenes=(r"(?P<y>\d\d)(?P<month>[a-z]{3})(?P<d>\d\d)\d{6}-[pms][123][a-z][sm]",),
    stacks={
        4: ("blue", "green", "red", "nir"),
        8: ("coastal", "blue", "green", "yellow", "red", "rededge", "nir", "nir09"),
    },
    extras={"browse": PREVIEW, r"p[123][a-z][sm]_\w+": UNUSED_BAND},
    fill=0,
    encodes_stacks=True,
)
