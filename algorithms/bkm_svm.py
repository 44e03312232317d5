"""The toolbox entry for BKM-SVM."""

from __future__ import annotations

from collections.abc import Sequence

from ..core import BkmSvmSettings, classify_by_bkm_svm
from ..core.runtime.translation import tr
from ..core.settings import DEFAULT_CLUSTER_COUNT
from . import parameters as p
from .base import Entry, Work
from .classifier import nodata_help, plan_classification, validation_accuracy_output
from .request import Request


class BkmSvm(Entry):
    """The entry `semilabel:bkmsvm`, which runs `classify_by_bkm_svm`."""

    def name(self) -> str:
        return "bkmsvm"

    def displayName(self) -> str:
        return tr("Classify without labels (BKM-SVM)")

    def tags(self) -> list[str]:
        return tr("land cover,classification,unsupervised,cluster,k-means").split(",")

    def help_paragraphs(self) -> Sequence[str]:
        return (
            tr(
                "Makes a map with no labels at all. It clusters the image, takes pixels from "
                "within each cluster's largest patches, and trains a support vector machine on "
                "them (Bian et al. 2011). Needs scikit-learn."
            ),
            tr(
                "Without labels, the classes are the clusters, largest first. With labels, these "
                "name the clusters and the map has your classes; semilabeled bagging is then "
                "usually more accurate."
            ),
            nodata_help(),
        )

    def initAlgorithm(self, configuration: object = None) -> None:
        defaults = BkmSvmSettings()
        clusters = p.number(
            "CLUSTER_COUNT",
            tr("Number of clusters"),
            None,
            tr(
                "How many kinds of cover to tell apart. If left empty, it is {count} without "
                "labels, and about three per class with them."
            ).format(count=DEFAULT_CLUSTER_COUNT),
        )
        settings = (
            p.choice(
                "CONTEXT",
                tr("Use each pixel's surroundings"),
                tr("auto smooths within fields before clustering. off clusters single pixels."),
            ),
            p.number(
                "SAMPLE_COUNT",
                tr("Confident pixels to train on"),
                defaults.sample_count,
                tr("Clusters share these by area, and each gets at least one."),
            ),
            p.number(
                "ELLIPSE_SCALE",
                tr("Size of a patch's ellipse"),
                defaults.ellipse_scale,
                tr("1 spans the patch. Less keeps the samples nearer its centre."),
            ),
            p.choice(
                "METHOD",
                tr("Clustering"),
                tr("bkm starts k-means from bipartitions. kmeans starts it at random (KM-SVM)."),
            ),
        )
        cluster_map = p.raster_output(
            "CLUSTERS", tr("Clusters"), tr("The clusters that the samples were taken from.")
        )
        self.add(p.image(), clusters, *p.training(optional=True), p.encoder(), *p.image_limits())
        self.add(*p.validation(), *p.edits(), *map(p.advanced, settings), p.seed())
        self.add(*p.map_outputs(), p.advanced(cluster_map), *p.training_outputs())
        self.addOutput(validation_accuracy_output())

    def plan(self, request: Request) -> Work:
        settings = BkmSvmSettings(
            cluster_count=request.integer("CLUSTER_COUNT") or None,
            sample_count=request.integer("SAMPLE_COUNT"),
            ellipse_scale=request.number("ELLIPSE_SCALE"),
            method=request.choice("METHOD"),
            encoder=request.choice("ENCODER"),
            seed=request.integer("SEED"),
            context=request.choice("CONTEXT"),
        )
        return plan_classification(request, classify_by_bkm_svm, settings)
