"""Tells the user what a fit of semilabeled bagging found."""

from __future__ import annotations

import numpy as np

from ...features.space import FeatureSpace
from ...geometry.grid import Grid
from ...legend import Legend
from ...runtime.feedback import Progress
from ...runtime.translation import tr
from ...table import Table
from ..fitted import Fitted
from ..label_checks import (
    describe_accuracy,
    describe_views,
    find_suspects,
    suspects_table,
    warn_of_outvoted_classes,
    warn_of_suspects,
)
from ..prepared import Learned, PreparedImage
from .fit import Fit


def describe_bagging(image: PreparedImage, learned: Learned, progress: Progress) -> Fitted:
    """Warns of labels that need a look, and gathers what the outputs tell of the fit."""
    fit = learned.fit
    model = learned.model
    pixels = learned.pixels
    if not (fit and model):
        raise ValueError("there is no fit to describe")
    space = image.space
    grid = image.scene.stack.grid
    legend = model.legend
    notes = [space.encoder_note]
    suspects = None
    if pixels and learned.features:
        found = find_suspects(fit, pixels, legend)
        warn_of_suspects(found, progress)
        suspects = suspects_table(found, pixels, grid)
        # Anchors hold each label's own pixel, so they would hide a class that is lost elsewhere.
        mapped = fit.ensemble.vote(learned.features.channels).classes()
        warn_of_outvoted_classes(legend, fit.labelled.classes, mapped, progress)
        notes += describe_views(space.views, fit.first.view_weights, grid)
        notes += _describe_evidence(fit)
        signatures = pixels.values, fit.labelled.classes
    else:
        signatures = space.pool.values.T, model.classify(space.pool_features).classes[0]
    return Fitted(
        model,
        _semilabeled_table(fit, legend, space, grid),
        signatures,
        notes,
        suspects=suspects,
        members=len(fit.first.chain),
        smaller_model=lambda count: image.model_of(fit.with_members(count), legend, pixels),
    )


def _describe_evidence(fit: Fit) -> list[str]:
    first = fit.first
    notes = []
    if len(first.learned.x) < len(first.typical):
        note = tr(
            "The chain learned from {learned} of the {count} labelled pixels, taken evenly from "
            "the classes and their features. Every label also counts on the ground around it."
        )
        notes.append(note.format(learned=len(first.learned.x), count=len(first.typical)))
    for name, share in first.side_shares.items():
        note = tr("“{name}” helps to tell your labels apart, and has {share:.0%} of the weight.")
        if not share:
            note = tr("“{name}” is not used, since it does not help to tell your labels apart.")
        notes.append(note.format(name=name, share=share))
    if first.prior and not first.prior.hides_classes:
        note = tr("Beside your labels, the prior map kept {share:.0%} of its weight.")
        notes.append(note.format(share=first.prior_share))
    corrections = len(np.unique(fit.labelled.groups[fit.is_correction]))
    if corrections:
        note = tr(
            "By their field “step”, {count} label(s) are corrections. Those are hard cases, so "
            "they give no estimate of accuracy. For that, assess the map on a reference sample."
        )
        notes.append(note.format(count=corrections))
    elif not (first.prior and first.prior.is_by_area):  # with which labels are no fair sample
        notes.append(describe_accuracy(*first.accuracy))
    return notes


def _semilabeled_table(fit: Fit, legend: Legend, space: FeatureSpace, grid: Grid) -> Table:
    rows = [
        (legend[position].code, legend[position].name, weight, member)
        for member, link in enumerate(fit.first.chain)
        for position, weight in zip(link.given.classes.tolist(), link.given.weights.tolist())
    ]
    chosen = np.concatenate([link.rows for link in fit.first.chain])
    points = grid.centres(space.pool.rows[chosen], space.pool.columns[chosen])
    return Table(
        {"code": int, "class": str, "weight": float, "member": int}, rows, points, grid.crs
    )
