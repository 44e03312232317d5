"""The one place where a session's state becomes what its page shows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

from ..algorithms.layers.recipes import RecipeLabels
from ..core.jobs.survey_image import ShownDate
from ..core.mapping.recipe import BY_PARCEL, ONE_CLASS
from ..core.runtime.translation import tr
from .document import Document
from .engine import Answer
from .label_page import BIAS_STEP, LabelPage, offer
from .mode import Mode
from .opener import Opened
from .state import CHECK, DELIVER, LABEL, STEPS, State


@dataclass(frozen=True)
class Snapshot:
    """All that the page depends on.

    Attributes:
        tool: how the canvas draws, or "" while another of QGIS's tools has it.
        question: what a walk asks.
        status: HTML.
        is_assessed: whether the state's estimates are of the map that the labels now make.
        is_previewing, is_running: whether the engine works, and whether a toolbox entry does.
    """

    document: Document
    state: State
    mode: Mode
    labels: RecipeLabels
    opened: Opened | None
    answer: Answer | None
    tool: str
    question: str
    status: str
    is_assessed: bool
    is_previewing: bool
    is_running: bool


def render(page: LabelPage, now: Snapshot) -> None:
    """Fills in the `page`, and shows only the widgets of the step at hand."""
    step = now.state.step
    page.steps.setCurrentIndex(STEPS.index(step))
    _render_image(page, now)
    _render_classes(page, now)
    _render_tools(page, now)
    _render_results(page, now)
    for name, box in ((LABEL, page.labelling), (CHECK, page.checking), (DELIVER, page.delivering)):
        box.setVisible(name == step and not now.mode.is_walk)
    page.walk_box.setVisible(now.mode.is_walk)
    page.question.setText(now.question)
    page.status.setText(now.status)
    is_looking = step == LABEL or now.mode.is_walk
    is_pair = now.document.recipe.after is not None
    page.dates.setVisible(is_looking and is_pair)
    page.plot.setVisible(is_looking and not is_pair)


def _render_image(page: LabelPage, now: Snapshot) -> None:
    recipe = now.document.recipe
    state = now.state
    opened = now.opened
    titles = " → ".join(each.title for each in (recipe.image, recipe.after) if each)
    page.title.setText(tr("Learning from {image}").format(image=titles))
    dates: Sequence[ShownDate] = opened.dates if opened else ()
    names = [each.name for each in dates[state.date].composites] if dates else []
    offer(page.composite, names, names.index(state.composite) if state.composite in names else 0)
    offer(page.date, [each.title for each in dates], state.date)
    warnings = len(opened.warnings) if opened else 0
    page.bands.setText(
        tr("Bands: {count} warning(s)…").format(count=warnings) if warnings else tr("Bands…")
    )
    page.encoder.setCurrentText(recipe.encoder)
    page.encoder.setEnabled(not now.is_running)
    uses_encoder = opened is not None and opened.uses_encoder
    page.encoder_use.setText(tr("Encoder in use") if uses_encoder else tr("Encoder not used"))
    page.encoder_use.setToolTip(escape(opened.encoder_note) if opened else "")
    page.encoder_offer.setVisible(bool(opened and opened.lacks_encoder) and state.step == LABEL)


def _render_classes(page: LabelPage, now: Snapshot) -> None:
    classes = now.document.classes
    answer = now.answer
    counts = Counter(each.value for layer in now.labels.training for each in layer.features)
    if now.mode is Mode.REFERENCE:  # the map's areas could sway the labeller
        heading = ""
        areas = {}
    elif now.is_assessed:
        heading = tr("Estimated ha (95%)")
        areas = _estimated_areas(now.state.estimates)
    else:
        hectares = answer.hectares if answer else {}
        heading = tr("ha in view")
        areas = {code: _hectares(area) for code, area in hectares.items()}
    is_drawing = now.state.step == LABEL and not now.mode.is_walk
    page.classes.show_classes(
        classes, now.state.current if is_drawing else -1, counts, heading, areas
    )
    page.classes.show_editing(now.state.step == LABEL)
    page.classes.adding.setVisible(is_drawing and now.document.recipe.job != ONE_CLASS)

    picked = classes[now.state.current] if classes else None
    page.bias.setEnabled(bool(picked and answer and picked.code in answer.mapped_codes))
    if picked and not page.bias.isSliderDown():
        page.bias.blockSignals(True)
        page.bias.setValue(round(picked.bias / BIAS_STEP))
        page.bias.blockSignals(False)


def _estimated_areas(estimates: Mapping[str, Sequence[float | None]]) -> dict[int, str]:
    texts = {}
    for code, (area, low, high) in estimates.items():
        if area is not None:
            text = _hectares(area)
            if low is not None and high is not None:
                text += f" ({_hectares(low or 0, area)}–{_hectares(high or 0, area)})"
            texts[int(code)] = text
    return texts


def _hectares(area: float, like: float | None = None) -> str:
    """An `area` as text, with the decimals that suit it, or that suit the area `like`."""
    size = area if like is None else like
    decimals = 0 if size >= 10 else 2
    return f"{area:,.{decimals}f}"


def _render_tools(page: LabelPage, now: Snapshot) -> None:
    state = now.state
    answer = now.answer
    history = now.document.history
    for name, button in page.tools.items():
        button.setChecked(name == now.tool)
    page.edits.setChecked(now.mode is Mode.EDIT)
    page.snaps.setEnabled(now.mode is Mode.EDIT)
    for box in (page.edits, page.snaps):
        box.setVisible(now.document.recipe.job != BY_PARCEL)
    page.undo.setEnabled(bool(history.done))
    page.redo.setEnabled(bool(history.undone))
    page.flash.setEnabled(bool(answer and answer.changed is not None))
    page.shows_preview.setChecked(state.shows_preview)
    page.shows_uncertainty.setChecked(state.shows_uncertainty)
    page.opacity.setValue(state.opacity)
    page.working.setMaximum(0 if now.is_previewing else 1)


def _render_results(page: LabelPage, now: Snapshot) -> None:
    suspects = len(now.answer.suspects) if now.answer else 0
    page.check.setText(tr("Labels that look wrong ({count})").format(count=suspects))
    page.check.setEnabled(bool(suspects))
    can_run = bool(now.answer and now.answer.has_map) and not now.is_running
    for button in (page.make_map, page.save_as, page.assess, page.more_points, page.new_sample):
        button.setEnabled(can_run)
    has_sample = now.document.reference is not None
    page.sample_size.setVisible(not has_sample or now.is_assessed)
    page.more_points.setVisible(has_sample and now.is_assessed)
    page.new_sample.setVisible(has_sample)
    page.save_as.setVisible(bool(now.document.recipe.map_path))
    page.progress.setVisible(now.is_running)
    page.cancel.setVisible(now.is_running)
