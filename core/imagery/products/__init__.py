"""What a file is. Each product has a module, and `plain.py` takes any other raster as given."""
