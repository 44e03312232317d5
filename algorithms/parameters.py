"""Parameters, with the help that each must have, and the groups that entries share."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessingParameterBoolean,
    QgsProcessingParameterEnum,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterMapLayer,
    QgsProcessingParameterMatrix,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterNumber,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterString,
)

from ..core.runtime.translation import tr
from ..core.settings import CHOICES, DEFAULT_SEED, LIMITS
from .compat import ADVANCED, ANY_TABLE, DOUBLE, INTEGER, POINTS, POLYGONS, RASTER

Parameter = Any


def explained(parameter: Parameter, help_text: str) -> Parameter:
    """The parameter, with its help."""
    parameter.setHelp(help_text)
    return parameter


def advanced(parameter: Parameter) -> Parameter:
    """The parameter, moved to the dialog's advanced part."""
    parameter.setFlags(parameter.flags() | ADVANCED)
    return parameter


def choice(name: str, label: str, help_text: str) -> Parameter:
    """A list of the setting's choices, with the first as its default."""
    options = list(CHOICES[name.lower()])
    return explained(
        QgsProcessingParameterEnum(
            name, label, options, defaultValue=options[0], usesStaticStrings=True
        ),
        help_text,
    )


def number(
    name: str, label: str, default: float | None, help_text: str, setting: str = ""
) -> Parameter:
    """A number, optional if it has no default. `setting` names its limits, if `name` does not."""
    low, high = LIMITS[setting or name.lower()]
    kind = DOUBLE if isinstance(default, float) else INTEGER
    parameter = QgsProcessingParameterNumber(name, label, kind, default, default is None, low, high)
    parameter.setMetadata({"widget_wrapper": {"decimals": 2}})
    return explained(parameter, help_text)


def switch(name: str, label: str, default: bool, help_text: str) -> Parameter:
    """A tick box."""
    return explained(QgsProcessingParameterBoolean(name, label, default), help_text)


def area(name: str, label: str, help_text: str) -> Parameter:
    """An optional raster or polygon layer."""
    return explained(
        QgsProcessingParameterMapLayer(name, label, optional=True, types=[RASTER, POLYGONS]),
        help_text,
    )


def features(name: str, label: str, optional: bool, help_text: str) -> Parameter:
    """A vector layer or table to read."""
    return explained(
        QgsProcessingParameterFeatureSource(name, label, [ANY_TABLE], optional=optional), help_text
    )


def field(name: str, label: str, parent: str, optional: bool, help_text: str) -> Parameter:
    """A field of another parameter's layer."""
    parameter = QgsProcessingParameterField(name, label, None, parent, optional=optional)
    if name == "CLASS_FIELD":
        parameter.setGuiDefaultValueOverride("class")  # or the dialog offers the feature id
    return explained(parameter, help_text)


def raster_output(name: str, label: str, help_text: str, optional: bool = True) -> Parameter:
    """A GeoTIFF to write."""
    return explained(
        QgsProcessingParameterRasterDestination(name, label, None, optional, not optional),
        help_text,
    )


def point_output(name: str, label: str, help_text: str, optional: bool = False) -> Parameter:
    """A point layer to write."""
    return explained(
        QgsProcessingParameterFeatureSink(name, label, POINTS, None, optional, not optional),
        help_text,
    )


def polygon_output(name: str, label: str, help_text: str, optional: bool = False) -> Parameter:
    """A polygon layer to write."""
    return explained(
        QgsProcessingParameterFeatureSink(name, label, POLYGONS, None, optional, not optional),
        help_text,
    )


def report_output(help_text: str, by_default: bool = False) -> Parameter:
    """`REPORT`, an HTML page to write."""
    html = tr("HTML files") + " (*.html)"
    return explained(
        QgsProcessingParameterFileDestination("REPORT", tr("Report"), html, None, True, by_default),
        help_text,
    )


def place() -> Parameter:
    """`PLACE`, the name in the titles of a map's reports."""
    parameter = QgsProcessingParameterString("PLACE", tr("Name of the place"), optional=True)
    return advanced(
        explained(
            parameter, tr("For the titles of the map's reports. By default, the image's name.")
        )
    )


def seed() -> Parameter:
    """`SEED`, which makes a run repeatable."""
    help_text = tr("The same inputs and seed always give the same result.")
    return advanced(number("SEED", tr("Random seed"), DEFAULT_SEED, help_text))


def encoder() -> Parameter:
    """`ENCODER`, which says whether to use the pretrained network."""
    help_text = tr(
        "A pretrained network that tells roofs, roads and trees apart by their shapes. auto uses "
        "it on pixels of 2 m or less, if it is installed. on downloads its 88 MB if need be."
    )
    return choice("ENCODER", tr("Use the pretrained encoder"), help_text)


def class_map() -> Parameter:
    """`MAP`, a raster of classes to read."""
    return explained(
        QgsProcessingParameterRasterLayer("MAP", tr("Class map")),
        tr("One band of whole class codes, made by Semilabel or any other tool."),
    )


class _Imagery(QgsProcessingParameterMultipleLayers):
    """A list of rasters that also accepts folders and archives, which QGIS cannot open."""

    def checkValueIsAcceptable(self, value: object, context: object = None) -> bool:
        return bool(super().checkValueIsAcceptable(value, None))


def imagery(name: str, label: str, help_text: str, optional: bool = False) -> Parameter:
    """Rasters, folders or archives that make one image."""
    return explained(_Imagery(name, label, RASTER, optional=optional), help_text)


def image(optional: bool = False) -> Parameter:
    """`INPUT`, the rasters, folders or archives of the image."""
    help_text = tr(
        "One raster or several, or folders or archives of downloads. Files with the same date "
        "and band are joined as tiles, and the others are stacked."
    )
    return imagery("INPUT", tr("Image (one or more rasters)"), help_text, optional)


def unchanged_class() -> Parameter:
    """`UNCHANGED_CLASS`, the class that means no change."""
    return explained(
        QgsProcessingParameterString("UNCHANGED_CLASS", tr("Class for no change"), optional=True),
        tr(
            "By default, the class named “no change” or “unchanged”. Among bare numbers, it is "
            "the class that changed least or, in a map, the lowest code."
        ),
    )


def after_bands_from(image: str = "AFTER") -> Parameter:
    """`AFTER_BANDS_FROM`, the band table of the later date, whose parameter is named `image`."""
    help_text = tr(
        "For {image}, where it has a table of its own. By default, BANDS_FROM serves both."
    )
    label = tr("Corrected band table of the later date")
    return _band_table("AFTER_BANDS_FROM", label, help_text.format(image=image))


def bands_from() -> Parameter:
    """`BANDS_FROM`, the image's corrected band table."""
    help_text = tr("A band table from “Open downloaded imagery”, whose cells overrule every guess.")
    return _band_table("BANDS_FROM", tr("Corrected band table"), help_text)


def _band_table(name: str, label: str, help_text: str) -> Parameter:
    parameter = QgsProcessingParameterFile(name, label, optional=True, fileFilter=csv_filter())
    return advanced(explained(parameter, help_text))


def csv_filter() -> str:
    """A file dialog's filter for CSV files."""
    return tr("CSV files") + " (*.csv)"


def image_limits() -> list[Parameter]:
    """The parameters that say which bands and pixels of the image count. EXTENT is the first."""
    mask = area(
        "MASK",
        tr("Study area (mask)"),
        tr(
            "Only pixels inside these polygons, or where this raster is neither 0 nor nodata, "
            "are learned from and mapped. An SCL, QA_PIXEL or Fmask band masks its clouds."
        ),
    )
    extent = explained(
        QgsProcessingParameterExtent("EXTENT", tr("Limit the result to"), optional=True),
        tr("Crops the result, for a quick preview. Labels and pixels outside it still train."),
    )
    keep_zeros = switch(
        "KEEP_ZEROS",
        tr("Zeros and fill values are data"),
        False,
        tr(
            "A value far from all others, patches of 0 in several bands and a collar are taken "
            "for nodata. Tick this if they are real values."
        ),
    )
    gaps = choice(
        "GAPS",
        tr("Pixels that lack some bands"),
        tr("fill maps them from the bands that they have. skip leaves them as nodata."),
    )
    clouds = choice(
        "CLOUDS",
        tr("Clouds in products"),
        tr("mask removes cloud, shadow and cirrus by each date's quality band. keep does not."),
    )
    bands = explained(
        QgsProcessingParameterString("BANDS", tr("Bands to use"), optional=True),
        tr(
            "Numbers, ranges, names or dates, with commas between: “2-4, nir”. "
            "“not 2024-05-31” leaves that date out. By default, all bands."
        ),
    )
    return [extent, *map(advanced, (mask, bands, gaps, clouds, keep_zeros)), bands_from()]


def training(optional: bool) -> list[Parameter]:
    """The training layers and their fields."""
    return [
        features(
            "TRAINING",
            tr("Training labels"),
            optional,
            tr(
                "Points, lines or polygons in any CRS, or a table with longitude and latitude "
                "columns. Five points per class make a good start."
            ),
        ),
        field(
            "CLASS_FIELD",
            tr("Class field"),
            "TRAINING",
            optional,
            tr(
                "Class names, or whole numbers. Numbers become the pixel values; names are "
                "numbered from 1 in alphabetical order."
            ),
        ),
        explained(
            QgsProcessingParameterMultipleLayers(
                "MORE_TRAINING", tr("More training labels"), ANY_TABLE, optional=True
            ),
            tr("Further layers with the same class field, such as points beside your polygons."),
        ),
        advanced(
            field(
                "NAME_FIELD",
                tr("Class name field"),
                "TRAINING",
                True,
                tr("Names for the legend, where the class field holds codes."),
            )
        ),
        advanced(
            field(
                "COLOR_FIELD",
                tr("Class colour field"),
                "TRAINING",
                True,
                tr(
                    "Colours such as #228b22, green or 34,139,34, for classes that the training "
                    "layer's own style does not tell apart."
                ),
            )
        ),
    ]


def validation() -> list[Parameter]:
    """The validation layer and its field."""
    layer = features(
        "VALIDATION",
        tr("Validation labels"),
        True,
        tr("Separate labels on which to score the map. They are never trained on."),
    )
    class_field = field(
        "VALIDATION_FIELD",
        tr("Validation class field"),
        "VALIDATION",
        True,
        tr("Needed only where it is not named like the training labels' class field."),
    )
    return [advanced(layer), advanced(class_field)]


def edits() -> list[Parameter]:
    """The layer of edits and its field."""
    help_text = tr("Shapes whose ground gets their class, the last on top. They teach nothing.")
    field_help = tr("Names or codes of the map. By default, the class field, or else “class”.")
    return [
        advanced(features("EDITS", tr("Edits"), True, help_text)),
        advanced(field("EDITS_FIELD", tr("Edits' class field"), "EDITS", True, field_help)),
    ]


def class_bias() -> Parameter:
    """`CLASS_BIAS`, a table of classes and the amounts by which their thresholds move."""
    headers = [tr("Class or code"), tr("Amount")]
    label = tr("Less or more of a class")
    help_text = tr(
        "Pairs of a class and an amount from -6 to 6, such as: forest,1.5,water,-1. "
        "It moves the class's threshold, as the panel's slider does."
    )
    table = QgsProcessingParameterMatrix("CLASS_BIAS", label, 1, False, headers, None, True)
    return advanced(explained(table, help_text))


def map_outputs() -> list[Parameter]:
    """The rasters that any model can write."""
    return [
        raster_output(
            "OUTPUT", tr("Map"), tr("A GeoTIFF of class codes, with its legend."), optional=False
        ),
        raster_output(
            "CONFIDENCE",
            tr("Confidence"),
            tr("The winning class's probability, 0 to 1. Low values show where to doubt the map."),
        ),
        advanced(
            raster_output(
                "PROBABILITIES",
                tr("Class probabilities"),
                tr("One band for each class, in code order."),
            )
        ),
    ]


def difference() -> Parameter:
    """`DIFFERENCE`, a raster of where the new map departs from the old."""
    help_text = tr("0 where the old class stays, and elsewhere the confidence in the new one.")
    return advanced(raster_output("DIFFERENCE", tr("Difference from the old map"), help_text))


def training_outputs() -> list[Parameter]:
    """The files that only training writes."""
    samples = point_output(
        "SAMPLES",
        tr("Samples that the method labelled"),
        tr("The pixels that were labelled automatically and trained on, so you can check them."),
        optional=True,
    )
    model = explained(
        QgsProcessingParameterFileDestination(
            "MODEL", tr("Model"), tr("JSON files") + " (*.json)", None, True, False
        ),
        tr("Saves what was learned, to apply it to another date or tile."),
    )
    report = report_output(tr("One HTML page with the map, areas, methods and settings."))
    return [place(), advanced(samples), model, report]
