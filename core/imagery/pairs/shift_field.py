"""A shift that varies smoothly over the image, as between two flights that are slightly turned."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Callable

import numpy as np

from ...geometry.grid import Window
from ..sampling.shifts import Shift, read_shifted

# Rows and columns are divided by this, so that their squares stay small.
_UNIT = 1000
# For an affine and a quadratic field: the polynomial's terms, and the fewest shifts that fit it.
_DEGREES = ((3, 6), (6, 14))
# A field is taken if it predicts left-out shifts so much better, and by so many pixels.
_TIMES_BETTER = 1.6
_LEAST_GAIN = 0.3
# Rounds of reweighted least squares.
_ROUNDS = 8


@dataclass(frozen=True)
class ShiftField:
    """For the rows and then the columns, the coefficients of 1, r, c, r², rc and c², or fewer."""

    coefficients: tuple[tuple[float, ...], tuple[float, ...]]

    @classmethod
    def constant(cls, shift: Shift) -> ShiftField:
        """The same `shift` everywhere."""
        return cls(((shift.rows,), (shift.columns,)))

    @property
    def varies(self) -> bool:
        """Whether it is more than one shift."""
        return len(self.coefficients[0]) > 1

    def at(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """(2, ...): the shift down and to the right at those pixels."""
        terms = _terms(rows, columns, len(self.coefficients[0]))
        return np.tensordot(np.array(self.coefficients), terms, 1)

    def at_centre(self, window: Window) -> Shift:
        """The shift in the middle of `window`."""
        row, column = window.row + window.rows / 2, window.column + window.columns / 2
        return Shift(*self.at(np.array(row), np.array(column)).tolist())

    def read(self, read: Callable[[Window], np.ndarray], window: Window) -> np.ndarray:
        """The (bands, rows, columns) of `window`, each pixel read from its shifted place."""
        from scipy.ndimage import map_coordinates

        if not self.varies:
            return read_shifted(read, window, self.at_centre(window))
        places = np.indices(window.shape) + np.array([window.row, window.column])[:, None, None]
        places = places + self.at(*places)
        source = Window.around(*np.floor(places).astype(int).reshape(2, -1)).grown(1)
        places -= np.array([source.row, source.column])[:, None, None]
        values = read(source)
        between = np.array([map_coordinates(band, places, order=1) for band in values])
        # Beside nodata there are too few pixels to interpolate.
        nearest = values[(slice(None), *np.rint(places).astype(int))]
        return np.where(np.isnan(between), nearest, between)


NO_SHIFT = ShiftField.constant(Shift(0, 0))


def fit_varying_field(places: np.ndarray, shifts: np.ndarray) -> ShiftField | None:
    """A field fitted to (windows, 2) `places` and `shifts`, of which some are wrong.

    Returns None if one constant shift fits about as well.
    """
    best = None
    least_error = _left_out_error(_terms(places[:, 0], places[:, 1], 1).T, shifts)
    for count, fewest in _DEGREES:
        if len(places) < fewest:
            break
        terms = _terms(places[:, 0], places[:, 1], count).T
        error = _left_out_error(terms, shifts)
        if error < min(least_error / _TIMES_BETTER, least_error - _LEAST_GAIN):
            down, across = _robust_fit(terms, shifts).T.tolist()
            best = ShiftField((tuple(down), tuple(across)))
            least_error = error
    return best


def _terms(rows: np.ndarray, columns: np.ndarray, count: int) -> np.ndarray:
    r = rows / _UNIT
    c = columns / _UNIT
    return np.array([np.ones_like(r), r, c, r * r, r * c, c * c][:count])


def _robust_fit(terms: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """Least squares, reweighted so that a wrong shift hardly counts."""
    weights = np.ones((len(terms), 1))
    for _ in range(_ROUNDS):
        fitted = np.linalg.lstsq(terms * weights, shifts * weights, rcond=1e-6)[0]
        errors = np.linalg.norm(shifts - terms @ fitted, axis=1, keepdims=True)
        weights = 1 / np.hypot(errors, np.median(errors) + 0.05)
    return fitted


def _left_out_error(terms: np.ndarray, shifts: np.ndarray) -> float:
    errors = []
    for at in range(len(terms)):
        fitted = _robust_fit(np.delete(terms, at, axis=0), np.delete(shifts, at, axis=0))
        errors.append(np.linalg.norm(shifts[at] - terms[at] @ fitted))
    return float(np.quantile(errors, 0.7))
