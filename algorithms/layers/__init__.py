"""From QGIS's layers to plain descriptions, and from results to styled layers."""
