"""The settings of the two methods, with their defaults and limits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from .learning.bkm import METHODS
from .learning.ensemble import VOTING_RULES
from .legend import MAX_CLASSES
from .runtime.errors import SettingError
from .runtime.translation import tr

DEFAULT_SEED = 0

CHOICES: dict[str, Sequence[str]] = {
    "context": ("auto", "off"),
    "learner": ("mlp", "svm"),
    "voting": VOTING_RULES,
    "method": METHODS,
    "matching": ("auto", "code", "name", "clusters"),
}
LIMITS: dict[str, tuple[float, float]] = {
    "members": (1, 200),
    "ratio": (0, 20),
    "threshold": (0, 1),
    "hidden_units": (0, 256),
    "cluster_count": (2, MAX_CLASSES),
    "sample_count": (2, 5000),
    "ellipse_scale": (0.1, 1),
    "seed": (0, 2**31 - 1),
    "suggestion_count": (1, 1000),
    "reference_count": (1, 100_000),
    "minimum_per_class": (0, 10_000),
    "minimum_pixels": (2, 1_000_000),
}


@dataclass(frozen=True)
class BaggingSettings:
    context: str = "auto"
    members: int = 17
    ratio: float = 2.0
    threshold: float = 0.85
    learner: str = "mlp"
    hidden_units: int = 0
    voting: str = "soft"
    seed: int = DEFAULT_SEED

    def __post_init__(self) -> None:
        check_settings(**vars(self))


@dataclass(frozen=True)
class BkmSvmSettings:
    cluster_count: int | None = None
    sample_count: int = 200
    ellipse_scale: float = 0.7
    method: str = "bkm"
    seed: int = DEFAULT_SEED

    def __post_init__(self) -> None:
        check_settings(**vars(self))


def check_settings(**settings: float | str | None) -> None:
    for name, value in settings.items():
        if name in CHOICES:
            fits, allowed = value in CHOICES[name], ", ".join(CHOICES[name])
        else:
            low, high = LIMITS[name]
            fits = value is None or (not isinstance(value, str) and low <= value <= high)
            allowed = f"{low}…{high}"
        if not fits:
            raise SettingError(
                tr("{name} cannot be {value}. Choose from {allowed}.").format(
                    name=name, value=value, allowed=allowed
                )
            )
