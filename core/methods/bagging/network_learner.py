"""Fits Chi and Bruzzone's network to their weighted squared-error cost."""

from __future__ import annotations

from typing import Callable

import numpy as np

from ...model.network import Network
from ...runtime.arrays import clip_below, softmax

# Keeps a network with a handful of samples from growing certain.
_WEIGHT_DECAY = 0.1
# Biases may move further than weights, or every hidden unit would bend at the mean pixel.
_BIAS_DECAY_SHARE = 0.1
# Further steps of L-BFGS change the map less than another seed does.
_NETWORK_ITERATIONS = 50


class WeightedSquaredError:
    """Equation 4 (equation 3 where every weight is 1), plus weight decay."""

    def __init__(
        self, x: np.ndarray, targets: np.ndarray, weights: np.ndarray, units: int, decay: float
    ) -> None:
        self.inputs = np.vstack([x.T, np.ones(len(x), x.dtype)])
        self.targets = targets.astype(x.dtype)
        self.weights = weights.astype(x.dtype)
        self.units = units
        self.decay = np.full(units * len(self.inputs) + len(targets) * (units + 1), decay)
        for layer in self.layers(self.decay):
            layer[:, -1] *= _BIAS_DECAY_SHARE

    def layers(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The hidden and the output weights, as views of the flat `parameters`."""
        split = self.units * len(self.inputs)
        hidden = parameters[:split]
        output = parameters[split:]
        return hidden.reshape(self.units, -1), output.reshape(-1, self.units + 1)

    def start(self, rng: np.random.Generator) -> np.ndarray:
        """Random hidden units, and outputs fitted to them by least squares.

        From random outputs, the squared error of a softmax often gives up on a small class.
        """
        parameters = rng.normal(0, 0.5, len(self.decay))
        hidden, output = self.layers(parameters)
        activity = np.vstack([clip_below(hidden @ self.inputs, 0), self.inputs[-1]])
        weighted = activity * self.weights
        normal = weighted @ activity.T + np.eye(len(activity))
        centred = self.targets - 1 / len(self.targets)
        output[:] = 3 * np.linalg.solve(normal, weighted @ centred.T).T
        return parameters

    def __call__(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        """The cost and its gradient, computed at the precision of the samples."""
        hidden, output = self.layers(parameters.astype(self.inputs.dtype))
        activity = clip_below(hidden @ self.inputs, 0)
        posteriors = softmax(output[:, :-1] @ activity + output[:, -1:])
        error = posteriors - self.targets
        by_posterior = error * self.weights
        gradient = self.decay * parameters
        cost = 0.5 * ((by_posterior * error).sum(dtype=float) + gradient @ parameters)

        by_score = posteriors * (by_posterior - (by_posterior * posteriors).sum(axis=0))
        by_activity = (output[:, :-1].T @ by_score) * (activity > 0)
        hidden_gradient, output_gradient = self.layers(gradient)
        hidden_gradient += by_activity @ self.inputs.T
        output_gradient[:, :-1] += by_score @ activity.T
        output_gradient[:, -1] += by_score.sum(axis=1)
        return float(cost), gradient


class NetworkLearner:
    """Fits a `Network` with L-BFGS.

    `hidden_units=0` suits the size to the classes and samples.
    `redundancy` is how many samples say the same thing, as a polygon's pixels do.
    `on_iteration` is called between steps, and may raise to stop the fit.
    """

    def __init__(
        self,
        hidden_units: int = 0,
        redundancy: float = 1.0,
        seed: int = 0,
        on_iteration: Callable[[], None] = lambda: None,
    ) -> None:
        self.hidden_units = hidden_units
        self.redundancy = redundancy
        self.seed = seed
        self.on_iteration = on_iteration

    def fit(self, x: np.ndarray, y: np.ndarray, sample_weight: np.ndarray) -> NetworkLearner:
        """Fits `scorer_` to (samples, features) `x`, and (samples,) `y` and `sample_weight`."""
        from scipy.optimize import minimize

        counted = sample_weight > 0
        x = x[counted]
        y = y[counted]
        weights = sample_weight[counted]
        classes = np.unique(y)
        units = self.hidden_units or automatic_hidden_units(len(classes), len(y))
        targets = (y == classes[:, None]).astype(float)
        cost = WeightedSquaredError(
            x, targets, weights, units, _WEIGHT_DECAY * self.redundancy**0.5
        )

        best = minimize(
            cost,
            cost.start(np.random.default_rng(self.seed)),
            jac=True,
            method="L-BFGS-B",
            callback=lambda _: self.on_iteration(),
            options={"maxiter": _NETWORK_ITERATIONS, "ftol": 1e-5},
        ).x
        self.scorer_ = Network(*cost.layers(best.astype(np.float32)))
        return self


def automatic_hidden_units(classes: int, samples: int) -> int:
    """How many hidden units to use.

    They are few, as in the paper: small networks differ more, and the ensemble gains from that.
    """
    for_classes = max(4, 3 * classes // 2 - 4)
    for_samples = min(samples // 200, 8)
    return min(for_classes + for_samples, 64)
