"""The toolbox entry that gives each parcel a class."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from qgis.core import QgsProcessingParameterFeatureSource, QgsProcessingParameterString

from ..core import Feedback, classify_parcels
from ..core.runtime.translation import tr
from . import parameters as p
from .base import Entry, Results, Work, thread_count
from .classifier import read_class_bias
from .compat import POLYGONS
from .layers.labels import describe_labels, image_layers, open_features
from .layers.parcels import describe_parcels
from .layers.rasters import read_image
from .layers.styling import style_areas
from .layers.tables import TableOutput
from .request import Request


class ClassifyParcels(Entry):
    """The entry `semilabel:classifyparcels`, which runs `classify_parcels`."""

    def name(self) -> str:
        return "classifyparcels"

    def displayName(self) -> str:
        return tr("Classify parcels")

    def tags(self) -> list[str]:
        return tr("fields,crops,stands,objects,zonal,declarations,obia").split(",")

    def help_paragraphs(self) -> Sequence[str]:
        return (
            tr(
                "Gives each field, stand or other polygon one class. Fill in the class of about "
                "three parcels of each kind, and leave the others empty."
            ),
            tr(
                "Every parcel comes back with its own attributes. One whose given class the image "
                "contradicts is flagged, so you can also fill in all, to check declarations."
            ),
        )

    def initAlgorithm(self, configuration: object = None) -> None:
        parcels = p.explained(
            QgsProcessingParameterFeatureSource("PARCELS", tr("Parcels"), [POLYGONS]),
            tr(
                "Valid polygons in any CRS. Those that overlap are each judged on all their pixels."
            ),
        )
        class_field = p.field(
            "CLASS_FIELD",
            tr("Class field"),
            "PARCELS",
            True,
            tr("Names or whole numbers. Where it is empty, the class is unknown."),
        )
        training = p.features(
            "TRAINING",
            tr("Other labels"),
            True,
            tr("Points, lines or polygons. One that lies in a parcel gives that parcel its class."),
        )
        training_field = p.field(
            "TRAINING_FIELD",
            tr("Their class field"),
            "TRAINING",
            True,
            tr("By default, the one named like the parcels' class field, or else “class”."),
        )
        prefix = p.explained(
            QgsProcessingParameterString(
                "FIELD_PREFIX", tr("Prefix for the new fields"), optional=True
            ),
            tr("Such as map_. Needed where the parcels have a field “name” or “code” already."),
        )
        output = p.polygon_output(
            "OUTPUT",
            tr("Classified parcels"),
            tr("Adds code, name, confidence, runner_up, agreement, flagged and status."),
        )
        self.add(p.image(), parcels, class_field, training, training_field, prefix, p.encoder())
        self.add(*p.image_limits()[1:], p.class_bias(), p.seed(), output)

    def plan(self, request: Request) -> Work:
        context = request.context
        field = request.text("CLASS_FIELD")
        rasters = image_layers(request)
        source, layer = open_features(request, "PARCELS", field)
        labels = []
        if request.has("TRAINING"):
            labels_field = request.text("TRAINING_FIELD") or field or "class"
            opened = open_features(request, "TRAINING", labels_field)
            labels.append(describe_labels(context, *opened, (labels_field, "", ""), rasters))
            is_of_the_labels = (
                not request.has("TRAINING_FIELD") and source.fields().lookupField(field) < 0
            )
            if is_of_the_labels:
                field = ""
        options = {
            "image": read_image(request),
            "parcels": describe_parcels(context, source, layer, (field or None, "", ""), rasters),
            "labels": labels,
            "class_bias": read_class_bias(request),
            "encoder": request.choice("ENCODER"),
            "seed": request.integer("SEED"),
        }

        def work(request: Request, feedback: Feedback) -> Results:
            prefix = request.text("FIELD_PREFIX").strip()
            return {"OUTPUT": run_on_parcels(request, "OUTPUT", prefix, feedback, options)}

        return work


def run_on_parcels(
    request: Request, name: str, prefix: str, feedback: Feedback, options: dict[str, Any]
) -> str | None:
    """Calls `classify_parcels`, and returns the source of the styled output of that `name`."""
    output = TableOutput(request, name)
    found = classify_parcels(
        **options,
        output=output.file,
        field_prefix=prefix,
        feedback=feedback,
        threads=thread_count(),
    )
    source = output.finish(found.table)
    style_areas(
        request.context, source, found.table, found.legend, f"{prefix}code", f"{prefix}flagged"
    )
    return source
