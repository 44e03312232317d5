"""Arrays in, arrays out. Nothing here knows about files.

Learners take (samples, features), as scikit-learn's do. Everything that runs on whole
tiles takes float32 (features, pixels), the layout that GDAL reads and numpy works fastest on.
"""
