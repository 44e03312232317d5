"""BKM-SVM, from an image and labels, or none, to files."""

from __future__ import annotations

from collections.abc import Sequence

from ..inputs import FilePath, Image, Labels, sources_of
from ..methods.bkm_svm.fit import fit_bkm_svm
from ..output.map_files import MapFiles, StagedFiles, as_map_files
from ..output.postprocessing import Postprocessing
from ..output.publishing import Outputs
from ..output.reports.clusters import clusters_section, parameters_section
from ..runtime.dependencies import require
from ..runtime.errors import SettingError
from ..runtime.feedback import Feedback
from ..runtime.running import running
from ..runtime.translation import tr
from ..settings import BkmSvmSettings, check_type
from .classification import Classification, write_classification
from .reading import read_inputs


def classify_by_bkm_svm(
    image: Image,
    labels: Labels | Sequence[Labels] | None,
    files: MapFiles | FilePath,
    settings: BkmSvmSettings | None = None,
    *,
    validation: Labels | None = None,
    edits: Labels | None = None,
    feedback: Feedback | None = None,
    threads: int | None = None,
) -> Classification:
    """Clusters and maps the image, and returns the model with what it found.

    Args:
        image: the rasters to map.
        labels: None, or one or more layers of labels that name the clusters.
        files: the map's path, or `MapFiles` with every file that is wanted.
        settings: the method's settings, if not the defaults.
        validation: separate labels on which to score the model.
        edits: shapes whose ground gets their class on the map. They teach nothing.
        feedback: hears messages and progress, and can cancel.
        threads: at most this many; by default, one for each core.

    Example:
        classify_by_bkm_svm(Image(["scene.tif"]), None, "map.tif", BkmSvmSettings(cluster_count=5))
    """
    settings = settings or BkmSvmSettings()
    files = as_map_files(files)
    check_type("settings", settings, BkmSvmSettings)
    if files.suspects:
        raise SettingError(tr("Only bagging finds suspect labels. Leave that file out."))
    require("scikit-learn", "scipy")
    sources = sources_of(image, labels, validation, edits)
    with running(feedback) as progress, Outputs(sources, progress) as outputs:
        staged = StagedFiles(files, outputs)
        reading, working = progress.split(1, 12)
        inputs = read_inputs([image], labels, validation, threads, reading)
        inputs.require_two_classes()
        fitting, writing = working.split(1, inputs.mapping_effort)
        fitted, method = fit_bkm_svm(inputs.scene, inputs.pixels, settings, fitting)
        sections = []
        if files.report:
            sections = [clusters_section(method), parameters_section(method.search_)]
        return write_classification(
            inputs, fitted, sections, staged, Postprocessing(edits), writing
        )
