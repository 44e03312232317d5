"""The toolbox entry for semilabeled bagging."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from qgis.core import QgsProcessingParameterString

from ..core import BaggingSettings, classify_by_bagging
from ..core.runtime.translation import tr
from ..core.settings import MOST_SEMILABELED
from . import parameters as p
from .base import Entry, Work
from .classifier import (
    nodata_help,
    plan_classification,
    read_class_bias,
    validation_accuracy_output,
)
from .layers.old_map import read_old_map
from .request import Request


class Bagging(Entry):
    """The entry `semilabel:bagging`, which runs `classify_by_bagging`."""

    def name(self) -> str:
        return "bagging"

    def displayName(self) -> str:
        return tr("Classify from a few labels (semilabeled bagging)")

    def tags(self) -> list[str]:
        return tr("land cover,classification,supervised,semi-supervised,train").split(",")

    def help_paragraphs(self) -> Sequence[str]:
        return (
            tr(
                "Makes a land-cover map from an image and as few as two to five labels per class. "
                "The defaults need no tuning."
            ),
            tr(
                "A chain of classifiers learns from your labels, each also from pixels that the "
                "one before it labelled, and then they vote (Chi and Bruzzone 2005). They see each "
                "pixel's surroundings too, at the scales that predict your labels best."
            ),
            tr(
                "The map takes its colours from the training layer's style. The log names labels "
                "that look wrong and, where there are enough to tell, gives a rough accuracy."
            ),
            nodata_help(),
        )

    def initAlgorithm(self, configuration: object = None) -> None:
        defaults = BaggingSettings()
        settings = (
            p.choice(
                "CONTEXT",
                tr("Use each pixel's surroundings"),
                tr(
                    "auto lets the labels choose how far to look. off uses each pixel's own "
                    "values, and no position."
                ),
            ),
            p.number(
                "MEMBERS",
                tr("Ensemble members"),
                defaults.members,
                tr("How many classifiers vote. More are steadier, and slower."),
            ),
            p.number(
                "RATIO",
                tr("Semilabeled pixels for each labelled one"),
                defaults.ratio,
                tr(
                    "How many pixels a member takes from the one before, up to {most} in all. "
                    "0 uses the labels alone."
                ).format(most=MOST_SEMILABELED),
            ),
            p.number(
                "THRESHOLD",
                tr("Least probability of a semilabeled pixel"),
                defaults.threshold,
                tr("A member only passes on pixels of which it is surer than this."),
            ),
            p.choice(
                "LEARNER",
                tr("Base learner"),
                tr(
                    "kernel is kernel ridge regression, and the most accurate. mlp is the paper's "
                    "small neural network. svm needs scikit-learn."
                ),
            ),
            p.number(
                "HIDDEN_UNITS",
                tr("Hidden units (0 = automatic)"),
                defaults.hidden_units,
                tr("The size of each mlp network. 0 suits it to the classes and labels."),
            ),
            p.choice(
                "VOTING",
                tr("Voting"),
                tr(
                    "soft pools the members' probabilities. majority counts their votes, as the "
                    "paper does, and settles ties by the soft vote."
                ),
            ),
        )
        old_map = p.area(
            "OLD_MAP",
            tr("Old map to update"),
            tr(
                "A class raster of any grid, or polygons that cover the ground. Ground keeps its "
                "old class unless the image or a label clearly says otherwise. Labels are then "
                "optional."
            ),
        )
        old_map_field = p.explained(
            QgsProcessingParameterString(
                "OLD_MAP_FIELD", tr("Old map's class field"), optional=True
            ),
            tr("For polygons. By default, the class field, or else “class”."),
        )
        self.add(p.image(), *p.training(optional=True), old_map, p.advanced(old_map_field))
        self.add(p.encoder(), *p.image_limits(), *p.validation())
        self.add(*p.edits(), p.class_bias())
        self.add(*map(p.advanced, settings), p.seed(), *p.map_outputs(), *p.training_outputs())
        suspects = p.point_output(
            "SUSPECTS",
            tr("Labels that look wrong"),
            tr("A point on each label that looks more like another class, the worst first."),
            optional=True,
        )
        self.add(p.advanced(suspects), p.difference())
        self.addOutput(validation_accuracy_output())

    def plan(self, request: Request) -> Work:
        settings = BaggingSettings(
            context=request.choice("CONTEXT"),
            members=request.integer("MEMBERS"),
            ratio=request.number("RATIO"),
            threshold=request.number("THRESHOLD"),
            learner=request.choice("LEARNER"),
            hidden_units=request.integer("HIDDEN_UNITS"),
            voting=request.choice("VOTING"),
            encoder=request.choice("ENCODER"),
            seed=request.integer("SEED"),
        )
        old_map, shown = read_old_map(request)
        classify = partial(
            classify_by_bagging,
            old_map=old_map,
            shown_legend=shown,
            class_bias=read_class_bias(request),
        )
        return plan_classification(request, classify, settings)
