import numpy as np
import pytest

from semilabel.core.features.encoder.weights import load_network

pytestmark = pytest.mark.usefixtures("with_encoder")

# From the transformers library, as benchmarks/against_pytorch.py prints them.
EXPECTED = [
    [-0.47, -0.474, -0.468, -0.411, -0.636],
    [-0.551, 0.265, -0.322, -0.428, -1.07],
    [-0.562, 0.087, -0.296, 0.206, -1.037],
    [-1.254, -0.446, 0.01, -1.074, -1.213],
    [0.021, -0.143, 0.347, 0.103, -1.276],
]


def waves(side):
    colour, row, column = np.mgrid[:3, :side, :side]
    return (0.5 + 0.5 * np.sin(row / (3 + colour) + np.square(column / 23))).astype(np.float32)


def test_the_tokens_are_those_of_the_transformers_library():
    with np.errstate(all="ignore"):
        tokens = load_network().encode(waves(280), np.ones((20, 20), bool))
    assert tokens.dtype == np.float32
    assert np.abs(tokens[::97, ::95] - EXPECTED).max() < 0.01


def test_valid_patches_see_nothing_of_the_others():
    picture, valid = waves(70), np.tri(5, dtype=bool)
    spoiled = np.where(np.kron(valid, np.ones((14, 14))), picture, np.float32(np.nan))
    with np.errstate(all="ignore"):
        tokens = [load_network().encode(each, valid) for each in (picture, spoiled)]
    assert np.array_equal(*tokens)
