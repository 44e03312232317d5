"""What the panel says of its preview."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

from ..core.mapping.recipe import BY_PARCEL, ONE_CLASS, Recipe
from ..core.methods.change.description import cannot_tell
from ..core.runtime.translation import tr
from .engine import Answer

_MOST_WARNINGS = 2
# The map has settled once so many labels in a row each changed less than this share of it.
_RECENT_LABELS = 5
_SETTLED = 0.01


def describe(answer: Answer, recipe: Recipe, warnings: Sequence[str]) -> str:
    """HTML: what to do next or what the last label did, and the first warnings."""
    if recipe.after and not answer.has_map:
        lines = [cannot_tell()]
    elif recipe.job == ONE_CLASS and not answer.has_map:
        lines = [tr("Click on the thing that you want to find.")]
    elif not answer.has_map:
        lines = [tr("Pick a class, and click on the image. Two classes with a label make a map.")]
    elif answer.changed is not None and answer.codes is not None:
        share = answer.changed.sum() / max((answer.codes != answer.nodata).sum(), 1)
        lines = [tr("The last label changed {share:.1%} of the view.").format(share=share)]
    else:
        lines = [tr("Pick a class, and click where the preview is wrong.")]
    if len(answer.effects) >= _RECENT_LABELS:
        lines.append(_describe_settling(answer.effects[-_RECENT_LABELS:]))
    if recipe.job == BY_PARCEL and answer.has_map:
        lines.append(tr("The preview is of pixels. Make the map gives each parcel one class."))
    if recipe.after:
        lines.append(tr("T flickers between the dates."))
    if answer.is_draft:
        lines.append(tr("This is a quick draft. You can label while the image is being prepared."))
    if answer.step > 1 and answer.is_final:
        lines.append(
            tr("This far out, the preview is a coarse sketch. Zoom in for its true pixels.")
        )
    all_warnings = [*warnings, *answer.warnings]
    lines += all_warnings[:_MOST_WARNINGS]
    return "<br>".join(map(escape, lines))


def _describe_settling(effects: Sequence[float]) -> str:
    if max(effects) < _SETTLED:
        text = tr("The map has settled: the last {count} labels each changed under {least:.0%}.")
    else:
        text = tr("Labels still change the map: the last {count} by up to {most:.0%} each.")
    return text.format(count=len(effects), least=_SETTLED, most=max(effects))
