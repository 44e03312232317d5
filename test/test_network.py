import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semilabel.core.labels.grouping import apportion
from semilabel.core.methods.bagging.network_learner import NetworkLearner, WeightedSquaredError
from semilabel.core.runtime.arrays import softmax, winners

seeds = st.integers(0, 2**31)


def posteriors(learner, x):
    return softmax(learner.scorer_.scores(x.T)).T


@given(seeds, st.integers(1, 5), st.integers(2, 5), st.integers(1, 6))
def test_gradient_agrees_with_finite_differences(seed, features, classes, units):
    rng = np.random.default_rng(seed)
    targets = np.eye(classes)[:, rng.integers(classes, size=12)]
    cost = WeightedSquaredError(
        rng.normal(size=(12, features)), targets, rng.random(12), units, 0.1
    )
    at = rng.normal(size=len(cost.decay))
    steps = 1e-6 * np.eye(len(at))
    estimate = [(cost(at + step)[0] - cost(at - step)[0]) / 2e-6 for step in steps]
    assert cost(at)[1] == pytest.approx(estimate, abs=1e-6)


def test_cost_is_equation_4():
    cost = WeightedSquaredError(np.zeros((2, 1)), np.eye(2), np.array([1, 0.9]), 1, 0.0)
    # Every output is one half, so each sample's squared error is 0.5.
    assert cost(np.zeros(len(cost.decay)))[0] == pytest.approx(0.5 * (0.5 + 0.9 * 0.5))


@given(seeds)
def test_a_sample_of_weight_zero_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    x, y, weights = rng.normal(size=(21, 3)), np.arange(21) % 3, np.append(np.ones(20), 0)
    with_it = posteriors(NetworkLearner().fit(x, y, weights), x)
    assert np.array_equal(
        with_it, posteriors(NetworkLearner().fit(x[:20], y[:20], weights[:20]), x)
    )


def test_the_heavier_of_two_contradicting_samples_wins():
    x, y = np.zeros((2, 1)), np.array([0, 1])
    posterior = posteriors(NetworkLearner().fit(x, y, np.array([1, 0.25])), x)[0]
    assert posterior[0] == pytest.approx(0.8, abs=0.03)


def test_learns_what_no_straight_line_can():
    x = np.random.default_rng(0).normal(size=(200, 2)) * 2
    y = (x[:, 0] * x[:, 1] > 0).astype(int)
    assert (posteriors(NetworkLearner(8).fit(x, y, np.ones(200)), x).argmax(1) == y).mean() > 0.9


@given(seeds, st.integers(1, 255))
def test_winners_is_argmax_even_with_ties(seed, classes):
    scores = np.random.default_rng(seed).integers(4, size=(classes, 50)).astype(np.float32)
    assert np.array_equal(winners(scores), scores.argmax(axis=0))


@given(
    st.lists(st.integers(1, 10**6), min_size=1, max_size=9), st.integers(0, 500), st.integers(0, 30)
)
def test_apportion_keeps_the_total_and_the_minimum(sizes, total, minimum):
    shares = apportion(np.array(sizes), total, minimum)
    assert shares.sum() == max(total, minimum * len(sizes))
    assert shares.min() >= minimum
