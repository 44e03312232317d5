"""From a class map to valid polygons with smooth, shared borders."""
