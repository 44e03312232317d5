<qgis version="3.22.0" styleCategories="Symbology">
<pipe>
<rasterrenderer type="paletted" band="1" opacity="1" alphaBand="-1">
<colorPalette>
<paletteEntry value="1" color="#1a7332" alpha="255" label="forest"/>
<paletteEntry value="2" color="#cc3333" alpha="255" label="urban"/>
<paletteEntry value="3" color="#2b83d6" alpha="255" label="water"/>
</colorPalette>
</rasterrenderer>
</pipe>
</qgis>
