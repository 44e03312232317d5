"""Labels count for more on nearby pixels."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semilabel.core import BaggingSettings
from semilabel.core.methods.bagging.chain import train_chain
from semilabel.core.methods.bagging.fit import fit
from semilabel.core.methods.bagging.kernel_ridge import fit_kernel_ridge
from semilabel.core.methods.bagging.nearness import nearness_scores
from semilabel.core.methods.evidence import Labelled, Pool
from semilabel.core.methods.samples import Samples


def farmland(seed=0):
    """Six fields of each of two crops, which each have a district. A field's look is its own.

    Only every other field has labels.
    """
    rng = np.random.default_rng(seed)
    looks, crops = rng.normal(0, 0.6, (12, 10)), np.arange(12) // 6
    centres = np.column_stack([20 * (np.arange(12) % 6), 400 * crops])

    def pixels(fields):
        x = (looks - looks.mean(axis=0))[fields] + rng.normal(0, 0.1, (len(fields), 10))
        return x.astype(np.float32), centres[fields] + rng.integers(0, 20, (len(fields), 2))

    known, unknown = np.arange(0, 12, 2), np.repeat(np.arange(12), 25)
    (x, places), (pool, pool_places) = pixels(known), pixels(unknown)
    return Samples(x, crops[known], np.arange(6)), places, pool, pool_places, crops[unknown]


@pytest.mark.parametrize("seed", range(3))
def test_a_field_without_labels_takes_after_its_neighbours(seed):
    labelled, places, pool, pool_places, truth = farmland(seed)

    def accuracy(hint):
        chain = train_chain(fit_kernel_ridge, labelled, pool, BaggingSettings(), hint)
        return (sum(link.scores for link in chain).argmax(axis=0) == truth).mean()

    assert accuracy(0) < 0.85
    assert accuracy(nearness_scores(labelled, places, pool, pool_places)) > 0.98


@settings(max_examples=20)
@given(st.integers(1, 50), st.integers(0, 50_000))
def test_the_size_of_the_image_does_not_matter(scale, shift):
    labelled, places, pool, pool_places, _ = farmland()
    moved = nearness_scores(labelled, scale * places + shift, pool, scale * pool_places + shift)
    assert moved == pytest.approx(nearness_scores(labelled, places, pool, pool_places), abs=1e-3)


def test_without_context_no_position_is_used():
    known, places, pool, pool_places, _ = farmland()

    def scores(context, shuffle):
        labelled = Labelled(known.x, known.classes, known.groups, 0 * known.groups, places, 2)
        found = fit(labelled, Pool(pool, pool_places[::shuffle]), BaggingSettings(context=context))
        return found.ensemble.vote(pool.T).scores

    assert np.array_equal(scores("off", 1), scores("off", -1))
    assert not np.allclose(scores("auto", 1), scores("auto", -1), atol=0.1)
