"""Less or more of a class: moves its threshold in a fitted model, with no training."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Union

from ..labels.class_values import class_named
from ..legend import MapClass
from ..model.model import Model
from ..model.radial_basis import RadialBasis
from ..runtime.errors import SettingError
from ..runtime.translation import tr
from ..settings import check_settings

# For a class's name or code, the log odds to add to its score.
ClassBias = Mapping[Union[str, int], float]


def with_class_bias(model: Model, class_bias: ClassBias, labelled: Iterable[MapClass]) -> Model:
    """The `model` with the `class_bias` added to its classes' scores.

    The `labelled` classes may be named too, even if they gave the model no pixel.
    """
    if not class_bias:
        return model
    member = model.ensemble.members[0]
    if model.ensemble.voting != "soft" or not isinstance(member.scorer, RadialBasis):
        raise SettingError(tr("CLASS_BIAS needs VOTING=soft."))
    output = member.scorer.output.copy()
    applied = []
    for name, amount in class_bias.items():
        check_settings(class_bias=amount)
        named = class_named(name, [*model.legend, *labelled], "CLASS_BIAS")
        if named.code in model.legend.codes:
            output[model.legend.codes.index(named.code), -1] += amount
            applied.append(f"{named.name} {amount:+g}")
    member = replace(member, scorer=replace(member.scorer, output=output))
    return replace(
        model,
        ensemble=replace(model.ensemble, members=(member,)),
        settings={**model.settings, "class_bias": ", ".join(applied)},
    )
