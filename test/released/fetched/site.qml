<qgis version="3.22.0" styleCategories="Symbology">
<pipe>
<rasterrenderer type="multibandcolor" band="1" opacity="1" alphaBand="-1" redBand="8" greenBand="7" blueBand="6">
<redContrastEnhancement><minValue>0</minValue><maxValue>0.25</maxValue><algorithm>StretchToMinimumMaximum</algorithm></redContrastEnhancement><greenContrastEnhancement><minValue>0</minValue><maxValue>0.25</maxValue><algorithm>StretchToMinimumMaximum</algorithm></greenContrastEnhancement><blueContrastEnhancement><minValue>0</minValue><maxValue>0.25</maxValue><algorithm>StretchToMinimumMaximum</algorithm></blueContrastEnhancement>
</rasterrenderer>
</pipe>
</qgis>
