"""What the panel says of its preview."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

from ..core.mapping.recipe import Recipe
from ..core.methods.change.fit import ENOUGH_LABELS
from ..core.runtime.translation import tr
from .engine import Answer

_MOST_WARNINGS = 2


def describe(answer: Answer, recipe: Recipe, warnings: Sequence[str]) -> str:
    """HTML: what to do next or what the last label did, and the first warnings."""
    if not answer.has_map:
        lines = [tr("Pick a class, and click on the image. Two classes with a label make a map.")]
    elif answer.changed is not None and answer.codes is not None:
        share = answer.changed.sum() / max((answer.codes != answer.nodata).sum(), 1)
        lines = [tr("The last label changed {share:.1%} of the view.").format(share=share)]
    else:
        lines = [tr("Pick a class, and click where the preview is wrong.")]
    if recipe.after:
        lines.append(
            tr(
                "T flickers between the dates. From {count} labels of no change and {count} of "
                "change on, the map follows yours alone."
            ).format(count=ENOUGH_LABELS)
        )
    if answer.step > 1 and answer.is_final:
        lines.append(
            tr("This far out, the preview is a coarse sketch. Zoom in for its true pixels.")
        )
    return "<br>".join(map(escape, [*lines, *[*warnings, *answer.warnings][:_MOST_WARNINGS]]))
