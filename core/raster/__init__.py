"""Everything that touches GDAL: band stacks, tiles, labelled pixels, writing and legends."""
