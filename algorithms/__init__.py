"""All that knows QGIS: one file a toolbox entry, and the reading and styling of layers."""
