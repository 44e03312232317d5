"""All that a reference sample says about a map."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geometry.ground_area import SQUARE_METRES_PER_HECTARE
from ..table import Table
from .area_estimates import AreaEstimates
from .confusion import Confusion


@dataclass(frozen=True)
class Assessment:
    """All that comparing a map with its reference found."""

    confusion: Confusion
    estimates: AreaEstimates
    mapped_areas: np.ndarray
    has_area: bool  # areas are square metres
    has_intervals: bool  # the samples are points
    unsampled: np.ndarray  # which classes are strata without a sample, and so get no area

    @property
    def overall_accuracy(self) -> float:
        """The area-adjusted overall accuracy. The plain figure is `confusion.overall`."""
        return self.estimates.overall

    @property
    def kappa(self) -> float:
        """Cohen's kappa."""
        return self.confusion.kappa

    def class_table(self) -> Table:
        """A row of accuracies and areas for each class."""
        estimates = self.estimates
        counts = self.confusion.matrix
        # A factor of NaN empties the cells that cannot be known.
        hectares = 1 / SQUARE_METRES_PER_HECTARE if self.has_area else np.nan
        interval = 1.0 if self.has_intervals else np.nan
        sampled = np.where(self.unsampled, np.nan, 1)
        measures = {
            "users_accuracy": estimates.users,
            "users_ci95": estimates.users_interval * interval,
            "producers_accuracy": estimates.producers * sampled,
            "producers_ci95": estimates.producers_interval * sampled * interval,
            "f1": estimates.f1 * sampled,
            "area_ha": estimates.areas * sampled * hectares,
            "area_ci95_ha": estimates.area_interval * sampled * hectares * interval,
            "area_low_ha": estimates.area_range[:, 0] * sampled * hectares * interval,
            "area_high_ha": estimates.area_range[:, 1] * sampled * hectares * interval,
            "area_share": estimates.areas * sampled / self.mapped_areas.sum(),
            "mapped_area_ha": self.mapped_areas * hectares,
            "plain_producers_accuracy": self.confusion.producers,
            "plain_f1": self.confusion.f1,
        }
        rows = []
        for index, each in enumerate(self.confusion.classes):
            values = [measure[index] for measure in measures.values()]
            cells = [float(value) if np.isfinite(value) else None for value in values]
            map_samples = int(counts[index].sum())
            reference_samples = int(counts[:, index].sum())
            rows.append((each.code, each.name, *cells, map_samples, reference_samples))
        totals = {"map_samples": int, "reference_samples": int}
        return Table({"code": int, "name": str, **dict.fromkeys(measures, float), **totals}, rows)
