"""The settings of the two methods, with their defaults and limits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real

from .legend import MAX_CLASSES
from .runtime.errors import SettingError
from .runtime.translation import tr

DEFAULT_SEED = 0
DEFAULT_CLUSTER_COUNT = 6
MOST_SEMILABELED = 500  # for one member: more take longer, and map no better

CHOICES: dict[str, Sequence[str]] = {
    "context": ("auto", "off"),
    "encoder": ("auto", "on", "off"),
    "gaps": ("fill", "skip"),
    "clouds": ("mask", "keep"),
    "align": ("auto", "off"),
    "logarithm": ("auto", "on", "off"),
    "composite": ("none", "median"),
    "adapt": ("auto", "on", "off"),
    "learner": ("kernel", "mlp", "svm"),
    "voting": ("soft", "majority"),
    "sample": ("satellite", "aerial"),
    "method": ("bkm", "kmeans"),
    "matching": ("auto", "code", "name", "clusters"),
}
# A setting takes fractions where its upper limit is a float.
LIMITS: dict[str, tuple[float, float]] = {
    "members": (1, 200),
    "ratio": (0, 100.0),
    "threshold": (0, 1.0),
    "class_bias": (-6.0, 6.0),
    "hidden_units": (0, 256),
    "cluster_count": (2, MAX_CLASSES),
    "kinds_of_change": (1, 40),
    "sample_count": (2, 5000),
    "ellipse_scale": (0.1, 1.0),
    "seed": (0, 2**31 - 1),
    "suggestion_count": (1, 1000),
    "reference_count": (1, 100_000),
    "minimum_per_class": (0, 10_000),
    "minimum_pixels": (2, 1_000_000),
    "smallest_patch": (0, 1_000_000),
    "minimum_area": (0, 1e12),
    "max_dates": (1, 100),
    "threads": (1, 4096),
}
_MAY_BE_AUTOMATIC = ("cluster_count", "kinds_of_change", "threads")


@dataclass(frozen=True)
class BaggingSettings:
    """The settings of `semilabel:bagging`, in lower case. docs/reference.md explains each."""

    context: str = "auto"
    members: int = 7
    ratio: float = 20.0
    threshold: float = 0.4
    learner: str = "kernel"
    hidden_units: int = 0
    voting: str = "soft"
    seed: int = DEFAULT_SEED
    encoder: str = "auto"

    def __post_init__(self) -> None:
        check_settings(**vars(self))

    @property
    def chain(self) -> BaggingSettings:
        """The settings of the bagging chain: this object itself."""
        return self


@dataclass(frozen=True)
class OneClassSettings:
    """The settings of `semilabel:findclass`. Its labels have code 1, or code 2 for absences."""

    encoder: str = "auto"
    seed: int = DEFAULT_SEED

    def __post_init__(self) -> None:
        check_settings(**vars(self))

    @property
    def chain(self) -> BaggingSettings:
        """The settings of the chain that learns."""
        return BaggingSettings(seed=self.seed, encoder=self.encoder)


@dataclass(frozen=True)
class BkmSvmSettings:
    """The settings of `semilabel:bkmsvm`, in lower case. docs/reference.md explains each."""

    cluster_count: int | None = None
    sample_count: int = 200
    ellipse_scale: float = 0.7
    method: str = "bkm"
    seed: int = DEFAULT_SEED
    context: str = "auto"
    encoder: str = "auto"

    def __post_init__(self) -> None:
        check_settings(**vars(self))


@dataclass(frozen=True)
class ChangeSettings:
    """The settings of `semilabel:detectchange`, in lower case. docs/reference.md explains each."""

    cluster_count: int | None = None
    unchanged_class: str | int | None = None
    align: str = "auto"
    logarithm: str = "auto"
    encoder: str = "auto"
    seed: int = DEFAULT_SEED

    def __post_init__(self) -> None:
        check_type("unchanged_class", self.unchanged_class, str, int, type(None))
        check_settings(
            kinds_of_change=self.cluster_count,
            align=self.align,
            logarithm=self.logarithm,
            encoder=self.encoder,
            seed=self.seed,
        )

    @property
    def chain(self) -> BaggingSettings:
        """The settings of the chain that learns."""
        return BaggingSettings(seed=self.seed, encoder=self.encoder)


def check_settings(**settings: object) -> None:
    """Raises a `SettingError` for the first setting that has the wrong type or value."""
    for name, value in settings.items():
        if name in CHOICES:
            fits = isinstance(value, str) and value in CHOICES[name]
            allowed = ", ".join(CHOICES[name])
        else:
            low, high = LIMITS[name]
            kind = Real if isinstance(high, float) else Integral
            fits = (
                isinstance(value, kind)
                and not isinstance(value, bool)
                and low <= float(value) <= high
            )
            fits = fits or (value is None and name in _MAY_BE_AUTOMATIC)
            numbers = tr("the numbers") if kind is Real else tr("the whole numbers")
            allowed = f"{numbers} {low:.10g}…{high:.10g}"
        if not fits:
            raise SettingError(
                tr("{name} cannot be {value!r}. Choose from {allowed}.").format(
                    name=name, value=value, allowed=allowed
                )
            )


def check_type(name: str, value: object, *kinds: type) -> None:
    """Raises a `SettingError` unless the argument `name` is one of `kinds`."""
    if not isinstance(value, kinds):
        raise SettingError(
            tr("{name} must be of type {wanted}, not {found}.").format(
                name=name, wanted=kinds[0].__name__, found=type(value).__name__
            )
        )
