"""A class for each parcel: the same chain, with parcels in place of pixels."""
