"""Less or more of a class: moves its threshold in a fitted model, with no training."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Union

from ..labels.class_values import class_key
from ..legend import MapClass
from ..model.model import Model
from ..model.radial_basis import RadialBasis
from ..runtime.errors import SettingError
from ..runtime.translation import tr
from ..settings import check_settings

# For a class's name or code, the log odds to add to its score.
ClassBias = Mapping[Union[str, int], float]


def with_class_bias(model: Model, class_bias: ClassBias, labelled: Iterable[MapClass]) -> Model:
    """The `labelled` classes may be named too, even if they gave the model no pixel."""
    if not class_bias:
        return model
    member = model.ensemble.members[0]
    if model.ensemble.voting != "soft" or not isinstance(member.scorer, RadialBasis):
        raise SettingError(tr("CLASS_BIAS needs VOTING=soft."))
    output = member.scorer.output.copy()
    applied = []
    for name, amount in class_bias.items():
        check_settings(class_bias=amount)
        named = _named(name, [*model.legend, *labelled])
        if named.code in model.legend.codes:
            output[model.legend.codes.index(named.code), -1] += amount
            applied.append(f"{named.name} {amount:+g}")
    member = replace(member, scorer=replace(member.scorer, output=output))
    return replace(
        model,
        ensemble=replace(model.ensemble, members=(member,)),
        settings={**model.settings, "class_bias": ", ".join(applied)},
    )


def _named(name: str | int, classes: list[MapClass]) -> MapClass:
    key = class_key(name)
    for texts_of in (lambda each: (each.code, each.label), lambda each: (each.name,)):
        for each in classes:
            if key is not None and key in map(class_key, texts_of(each)):
                return each
    problem = tr("CLASS_BIAS names “{name}”, which is no class of the map. Choose from: {names}.")
    names = ", ".join(dict.fromkeys(each.name for each in classes))
    raise SettingError(problem.format(name=name, names=names))
