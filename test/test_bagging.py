from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenery import NAMES, TRUTH, pixel, point, points, read, write_vector

from semilabel.core import BaggingSettings
from semilabel.core.features.views import View
from semilabel.core.methods.bagging.chain import train_chain
from semilabel.core.methods.bagging.distillation import distil
from semilabel.core.methods.bagging.kernel_ridge import (
    SHARPNESS,
    fair_choice,
    fit_kernel_ridge,
    label_noise,
    left_out_scores,
)
from semilabel.core.methods.bagging.learners import learner_for
from semilabel.core.methods.samples import Samples, Semilabeled
from semilabel.core.model.ensemble import Ensemble
from semilabel.core.model.kernel import kernel
from semilabel.core.runtime.arrays import softmax

CLASSES = np.arange(1200) % 3
X = np.random.default_rng(0).normal(np.eye(3)[CLASSES] * 3 - 1, 0.7).astype(np.float32)
LEARNERS = ["kernel", "mlp", "svm"]
seeds = st.integers(0, 2**31)


def first(labels):
    return Samples(X[:labels], CLASSES[:labels], np.arange(labels))


def chain(labels=12, **chosen):
    settings = BaggingSettings(**chosen)
    return list(train_chain(learner_for(settings, lambda: None), first(labels), X, settings))


@pytest.mark.parametrize("learner", LEARNERS)
def test_each_member_is_given_what_the_one_before_is_sure_of(learner):
    links = chain(learner=learner, members=4, ratio=2, threshold=0.85)
    assert [len(link.rows) for link in links] == [0, 24, 24, 24]
    for before, link in zip(links, links[1:]):
        posteriors = softmax(before.scorer.scores(X[link.rows].T))
        assert link.given.posteriors == pytest.approx(posteriors, abs=1e-3)
        assert link.given.weights.min() > 0.85
        assert not np.allclose(link.scores, before.scores)
        assert (link.scores.argmax(axis=0) == CLASSES).mean() > 0.95


@pytest.mark.parametrize(("ratio", "given"), [(0, 0), (0.5, 6), (10, 120), (100, 500)])
def test_the_ratio_sets_how_many_pixels_are_passed_on(ratio, given):
    assert len(chain(members=2, ratio=ratio)[1].rows) == given


def test_semilabeled_samples_come_evenly_from_the_whole_pool():
    drawn = np.concatenate([link.rows for link in chain(members=30, ratio=2)])
    assert np.histogram(drawn, 4, (0, len(X)))[0] == pytest.approx([len(drawn) / 4] * 4, rel=0.25)


@pytest.mark.parametrize("learner", LEARNERS)
def test_one_label_a_class_and_no_pixel_past_the_threshold(learner):
    links = chain(3, learner=learner, members=3, threshold=1)
    assert not any(len(link.rows) for link in links)
    assert (links[-1].scores.argmax(axis=0) == CLASSES).mean() > 0.9


def test_the_surer_of_two_contradicting_semilabels_wins():
    labelled = Samples(np.float32([[-3], [3]]), np.arange(2), np.arange(2))
    posteriors = np.array([[0.9, 0.4], [0.1, 0.6]])
    pair = Semilabeled(np.zeros((2, 1), np.float32), posteriors, posteriors.max(axis=0))
    assert fit_kernel_ridge(labelled, pair).scores(np.zeros((1, 1), np.float32)).argmax() == 0


@given(seeds)
def test_the_closed_form_leaves_a_group_out_as_refitting_does(seed):
    rng = np.random.default_rng(seed)
    groups = np.append(np.arange(6), rng.integers(6, size=14))
    labelled = Samples(rng.normal(size=(20, 3)), groups % 2, groups)
    rest, own = labelled.take(groups != 3), labelled.take(groups == 3)
    dual = np.linalg.solve(kernel(rest.x, rest.x) + 1 + label_noise(rest), rest.targets.T)
    refitted = SHARPNESS * dual.T @ (kernel(rest.x, own.x) + 1)
    assert left_out_scores(labelled)[:, groups == 3] == pytest.approx(refitted, abs=1e-3)


@given(st.lists(st.integers(1, 200), min_size=1, max_size=30))
def test_every_group_keeps_some_of_its_pixels(sizes):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    kept = groups[fair_choice(groups % 2, groups)]
    assert np.bincount(kept).tolist() == np.minimum(sizes, 24).tolist()


def test_the_distilled_network_is_small_and_keeps_the_vote_and_an_odd_label():
    labelled = Samples(X[:13], np.append(CLASSES[:12], 1), np.arange(13))
    teacher, x = fit_kernel_ridge(labelled, Semilabeled.none(labelled)), np.vstack([X, labelled.x])
    network = distil(X, labelled, teacher.scores(x.T))
    assert network.width < 64
    assert (network.scores(X.T).argmax(axis=0) == teacher.scores(X.T).argmax(axis=0)).mean() > 0.98
    assert np.array_equal(network.scores(labelled.x.T).argmax(axis=0), labelled.classes)


@given(seeds, st.integers(2, 6))
def test_an_image_of_a_few_distinct_pixels_can_be_distilled(seed, looks):
    rng = np.random.default_rng(seed)
    which = np.append(rng.integers(looks, size=200), np.arange(looks))
    x = (np.arange(looks, dtype=np.float32)[:, None] * [0.7, -0.4])[which].astype(np.float32)
    network = distil(
        x[:200],
        Samples(x[200:], which[200:], which[200:]),
        8 * np.eye(looks, dtype=np.float32)[:, which],
    )
    assert np.array_equal(network.scores(x.T).argmax(axis=0), which)


@dataclass
class Fixed:
    posterior: tuple
    width = 1

    def scores(self, pixels):
        return np.log(np.float32(self.posterior))[:, None]


@pytest.mark.parametrize(
    ("posteriors", "majority", "soft"),
    [
        ([(0.6, 0.4), (0.6, 0.4), (0.01, 0.99)], 0, 1),
        ([(0.6, 0.4), (0.1, 0.9)], 1, 1),
        ([(0.6, 0.4), (0.4, 0.6)], 0, 0),
    ],
    ids=["the rules differ", "a tie goes to the soft vote", "and then to the first class"],
)
def test_voting(posteriors, majority, soft):
    members, pixel = [Fixed(each) for each in posteriors], np.zeros((1, 1))
    assert Ensemble.of_equals(View(), members, "majority").vote(pixel).classes() == [majority]
    assert Ensemble.of_equals(View(), members, "soft").vote(pixel).classes() == [soft]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"CONTEXT": "off"},
        {"VOTING": "majority"},
        {"LEARNER": "svm"},
        {"LEARNER": "mlp"},
        {"LEARNER": "mlp", "HIDDEN_UNITS": 3, "VOTING": "majority"},
    ],
)
def test_map_confidence_and_probabilities_agree(toolbox, clean, settings):
    run = toolbox.bagging(PROBABILITIES=toolbox.path("p.tif"), **settings)
    probabilities = read(run["PROBABILITIES"])
    assert (run.map == TRUTH).mean() > 0.98
    assert run.same_as(clean) == (not settings)
    assert np.allclose(probabilities.sum(axis=0), 1, atol=1e-5)
    assert np.array_equal(probabilities.max(axis=0), read(run["CONFIDENCE"]))
    mapped = np.take_along_axis(probabilities, run.map[None].astype(int) - 1, axis=0)[0]
    assert np.array_equal(mapped, read(run["CONFIDENCE"]))


def test_another_seed_gives_another_ensemble(toolbox, clean):
    assert not toolbox.bagging(SEED=1).same_as(clean)


def test_samples_say_what_each_member_was_given(toolbox):
    samples = list(
        toolbox.bagging(SAMPLES="TEMPORARY_OUTPUT", RATIO=2, THRESHOLD=0.85)[
            "SAMPLES"
        ].getFeatures()
    )
    assert [each["member"] for each in samples] == [1] * 30 + [2] * 30
    for each in samples:
        assert each["class"] == NAMES[TRUTH[pixel(*each.geometry().asPoint())]]
        assert 0.85 < each["weight"] <= 1


def test_a_class_that_is_voted_out_is_named(toolbox):
    hopeless = [(point(50, 10 + 6 * i), "reeds" if i == 4 else "water") for i in range(9)]
    training = write_vector(toolbox.path("reeds.gpkg"), points() + hopeless)
    run = toolbox.bagging(
        TRAINING=training, CONTEXT="off", VOTING="majority", RATIO=10, LEARNER="mlp"
    )
    assert "WARNING: Class “reeds” is being outvoted" in run.log


@pytest.mark.parametrize(("learner", "is_said"), [("kernel", True), ("mlp", False)])
def test_hidden_units_are_not_ignored_in_silence(toolbox, learner, is_said):
    assert ("HIDDEN_UNITS" in toolbox.bagging(HIDDEN_UNITS=3, LEARNER=learner).log) == is_said
