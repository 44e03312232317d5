"""A class for each parcel, from a few that have one."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..geometry.grid import Window
from ..imagery.table.band_table import grouped
from ..inputs import FilePath, Image, Labels, sources_of
from ..labels.classes import SortedLabels, sort_into_classes
from ..labels.parcels import Parcels
from ..labels.placed_parcels import PlacedParcels
from ..legend import Legend
from ..methods.class_bias import ClassBias
from ..methods.parcels.examples import gather_examples
from ..methods.parcels.measuring import Measured, measure_parcels
from ..methods.parcels.verdicts import Verdicts, judge_parcels
from ..methods.prepared import prepare
from ..output.publishing import Outputs
from ..output.table_file import POLYGON_SUFFIXES, TableFile
from ..runtime.dependencies import require
from ..runtime.errors import LabelError
from ..runtime.feedback import Feedback, Progress
from ..runtime.running import running
from ..runtime.translation import tr
from ..settings import DEFAULT_SEED, BaggingSettings, check_type
from ..table import Table
from .reading import read_inputs

_FIELDS = {
    "code": int,
    "name": str,
    "confidence": float,
    "runner_up": str,
    "agreement": float,
    "flagged": int,
    "status": str,
}
_WELL_SEEN = "ok"


@dataclass(frozen=True)
class ClassifiedParcels:
    """The result of `classify_parcels`. `table` has each parcel's own fields, then the new ones."""

    table: Table
    legend: Legend


def classify_parcels(
    image: Image,
    parcels: Parcels,
    output: FilePath | None = None,
    *,
    labels: Labels | Sequence[Labels] = (),
    field_prefix: str = "",
    class_bias: ClassBias | None = None,
    encoder: str = "auto",
    seed: int = DEFAULT_SEED,
    feedback: Feedback | None = None,
    threads: int | None = None,
) -> ClassifiedParcels:
    """Gives each of the `parcels` a class, and flags those whose given class looks wrong.

    Args:
        output: a vector file to write.
        labels: further labels. One that lies in a parcel gives that parcel its class.
        field_prefix: goes before the names of the new fields.
        class_bias: less or more of a class, such as {"wheat": 1.5}, from -6 to 6.

    Example:
        classify_parcels(Image(["scene.tif"]), read_parcels("fields.gpkg", "crop"), "crops.gpkg")
    """
    check_type("parcels", parcels, Parcels)
    settings = BaggingSettings(seed=seed, encoder=encoder)
    fields = _joined_fields(parcels, field_prefix)
    layers = [parcels.labels, *([labels] if isinstance(labels, Labels) else labels)]
    require("scipy")
    with running(feedback) as progress, Outputs(sources_of(image, layers), progress) as outputs:
        file = TableFile(outputs, output, POLYGON_SUFFIXES)
        reading, placing, preparing, measuring, gathering, judging, _ = progress.split(
            2, 1, 1, 10, 1, 1, 2
        )
        known = sort_into_classes(layers, progress)
        if not known.labels:
            problem = tr("No parcel has a class. Fill in the class field of a few, or give labels.")
            raise LabelError(problem)
        _describe_given(parcels, known, progress)
        scene = read_inputs([image], None, None, threads, reading).scene
        placed = PlacedParcels(parcels, scene.stack.grid, scene.stack.title, placing)
        prepared = prepare(scene, settings, preparing)
        progress.info(prepared.space.encoder_note)
        measured = measure_parcels(prepared, placed, measuring)
        examples = gather_examples(prepared, parcels, placed, measured.means, known, gathering)
        verdicts = judge_parcels(
            prepared, measured, examples, known.legend, class_bias or {}, judging
        )
        statuses = _statuses(parcels, placed, measured, scene.stack.extent)
        _describe(parcels, verdicts, statuses, progress)
        new = zip(*_columns(verdicts, known.legend), statuses)
        rows = [(*own, *found) for own, found in zip(parcels.table.rows, new)]
        table = replace(parcels.table, fields=fields, rows=rows)
        file.write(table)
    return ClassifiedParcels(table, known.legend)


def clashing_fields(parcels: Parcels, prefix: str) -> list[str]:
    """The parcels' own fields that have the name of a new field with that `prefix`."""
    new = {(prefix + name).lower() for name in _FIELDS}
    return [name for name in parcels.table.fields if name.lower() in new]


def _joined_fields(parcels: Parcels, prefix: str) -> dict[str, type]:
    new = {prefix + name: kind for name, kind in _FIELDS.items()}
    if taken := clashing_fields(parcels, prefix):
        problem = tr(
            "“{layer}” has the field(s) {names} already, which the result needs too. "
            "Set FIELD_PREFIX, for example to “map_”, to keep both."
        )
        raise LabelError(problem.format(layer=parcels.labels.name, names=", ".join(taken)))
    return {**parcels.table.fields, **new}


def _describe_given(parcels: Parcels, known: SortedLabels, progress: Progress) -> None:
    counts = np.bincount(known.classes)
    classes = ", ".join(f"{each.name} ({count})" for each, count in zip(known.legend, counts))
    progress.info(tr("Given classes: {classes}.").format(classes=classes))
    lowest = known.legend[0]
    if lowest.code <= 0 and len(parcels.labels.features) == len(parcels.ids):
        warning = tr(
            "{code} is taken for a class, so every parcel has one, and they are only checked. "
            "If {code} stands for unknown, empty those values."
        )
        progress.warn(warning.format(code=lowest.code))


def _statuses(
    parcels: Parcels, placed: PlacedParcels, measured: Measured, extent: Window
) -> list[str]:
    """Each parcel's status. Models and filters test these texts, so they are not translated."""
    statuses = np.full(len(placed.areas), _WELL_SEEN, object)
    statuses[sorted(placed.overlapping)] = "overlaps another"
    # A small parcel's count of pixels says little of its area.
    statuses[measured.valid_pixels < placed.areas / 2 - 2] = "partly hidden"
    statuses[(measured.valid_pixels == 0) | (placed.areas < 1)] = "smaller than a pixel"
    for number in np.flatnonzero(~measured.is_seen).tolist():
        if not placed.has_geometry(number):
            statuses[number] = "no geometry"
        elif placed.lies_in(number, extent):
            statuses[number] = "cloud or no data"
        else:
            statuses[number] = "off the image"
    return list(statuses)


def _columns(verdicts: Verdicts, legend: Legend) -> list[list[object]]:
    # An unknown class, which is -1, takes the last entry.
    codes: list[object] = [*legend.codes, None]
    names: list[object] = [*(each.name for each in legend), None]

    def shares(values: np.ndarray) -> list[object]:
        return [None if math.isnan(each) else round(each, 3) for each in values.tolist()]

    return [
        [codes[each] for each in verdicts.classes.tolist()],
        [names[each] for each in verdicts.classes.tolist()],
        shares(verdicts.confidence),
        [names[each] for each in verdicts.runners_up.tolist()],
        shares(verdicts.agreement),
        verdicts.is_flagged.astype(int).tolist(),
    ]


def _describe(
    parcels: Parcels, verdicts: Verdicts, statuses: list[str], progress: Progress
) -> None:
    for status, numbers in grouped(range(len(statuses)), statuses.__getitem__).items():
        if status == _WELL_SEEN:
            progress.info(tr("{count} parcel(s) are well seen.").format(count=len(numbers)))
            continue
        warning = tr("{count} parcel(s) have the status “{status}”: feature(s) {ids}.")
        progress.warn(
            warning.format(count=len(numbers), status=status, ids=parcels.name_ids(numbers))
        )
    flagged = np.flatnonzero(verdicts.is_flagged)
    if len(flagged):
        worst_first = flagged[np.argsort(verdicts.confidence[flagged])].tolist()
        warning = tr(
            "The image contradicts the given class of {count} parcel(s), which are flagged. "
            "Check first: feature(s) {ids}."
        )
        progress.warn(warning.format(count=len(flagged), ids=parcels.name_ids(worst_first)))
