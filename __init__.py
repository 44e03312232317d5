"""Semilabel: land-cover maps from a raster and a handful of labels, or none."""


def classFactory(iface: object) -> object:
    """What QGIS calls to load the plugin."""
    from .plugin import SemilabelPlugin

    return SemilabelPlugin(iface)
