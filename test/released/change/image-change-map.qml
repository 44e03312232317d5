<qgis version="3.22.0" styleCategories="Symbology">
<pipe>
<rasterrenderer type="paletted" band="1" opacity="1" alphaBand="-1">
<colorPalette>
<paletteEntry value="1" color="#e6e6e6" alpha="255" label="no change"/>
<paletteEntry value="2" color="#cc0077" alpha="255" label="change"/>
</colorPalette>
</rasterrenderer>
</pipe>
</qgis>
