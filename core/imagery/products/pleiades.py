"""Pléiades 1A and 1B, as Airbus delivers them in DIMAP 2."""

from .layer import PREVIEW, UNUSED_BAND
from .product import Product

PLEIADES = Product(
    "Pléiades",
    scenes=(r"phr1[ab]_(p|ms|pms(-[nx])?)_(?P<Y>\d{4})(?P<m>\d\d)(?P<d>\d\d)\d{7}",),
    stacks={4: ("red", "green", "blue", "nir")},
    extras={r"(preview|icon)_phr1\w+": PREVIEW, r"img_phr1[ab]_p_\w+": UNUSED_BAND},
    fill=0,
    encodes_stacks=True,
)
