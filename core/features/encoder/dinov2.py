"""DINOv2-small (Oquab et al. 2023), a vision transformer, in numpy."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

PATCH = 14
WIDTH = 384
_LAYERS = 12
_HEADS = 6
# The last layer knows best what a thing is, and this earlier one where it ends.
_EARLIER_LAYER = 9
_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_IMAGENET_SPREAD = np.array([0.229, 0.224, 0.225], np.float32)
_NORM_EPSILON = 1e-6
# So many tokens pass through the elementwise steps at a time, which keeps those in the cache.
_TOKENS_AT_ONCE = 64


@dataclass(frozen=True)
class Linear:
    """A fully connected layer, whose `weights` are (inputs, outputs)."""

    weights: np.ndarray
    bias: np.ndarray

    def __call__(self, tokens: np.ndarray) -> np.ndarray:
        result = tokens @ self.weights
        result += self.bias
        return result


@dataclass(frozen=True)
class Block:
    """A transformer layer. The gains of its norms and layer scales are folded into the weights."""

    query_key_value: Linear
    attention_output: Linear
    expansion: Linear
    contraction: Linear

    def update(self, tokens: np.ndarray) -> None:
        """Adds attention and then the perceptron to (tokens, WIDTH), in place."""
        tokens += self.attention_output(_attend(self.query_key_value(normalised(tokens))))
        hidden = self.expansion(normalised(tokens))
        for start in range(0, len(hidden), _TOKENS_AT_ONCE):
            _gelu(hidden[start : start + _TOKENS_AT_ONCE])
        tokens += self.contraction(hidden)


@dataclass(frozen=True)
class Dinov2:
    """The network, without its last norm.

    Attributes:
        embedding: from a patch's pixels to its token.
        class_token: (WIDTH,), with its position added.
        positions: (rows, columns, WIDTH), for the size of image that it was trained on.
    """

    embedding: Linear
    class_token: np.ndarray
    positions: np.ndarray
    blocks: tuple[Block, ...]

    @classmethod
    def of(cls, tensors: Mapping[str, np.ndarray]) -> Dinov2:
        """Builds the network from the published `tensors`, by their names in the weights file."""
        patches = "embeddings.patch_embeddings.projection"
        positions = tensors["embeddings.position_embeddings"][0]
        side = round((len(positions) - 1) ** 0.5)
        weights = tensors[f"{patches}.weight"]
        bias = tensors[f"{patches}.bias"]
        # Copies, so that the file's bytes can be freed.
        return cls(
            Linear(weights.reshape(WIDTH, -1).T.copy(), bias.copy()),
            tensors["embeddings.cls_token"].ravel() + positions[0],
            positions[1:].reshape(side, side, WIDTH).copy(),
            tuple(_block(tensors, f"encoder.layer.{number}") for number in range(_LAYERS)),
        )

    def encode(self, picture: np.ndarray, valid: np.ndarray) -> np.ndarray:
        """The (patches, WIDTH) tokens of the `valid` patches, which see none of the others.

        They are the mean of two layers' normalised tokens.

        Args:
            picture: (3, rows, columns) red, green and blue from 0 to 1, in whole patches.
            valid: (rows, columns) of patches.
        """
        rows, columns = valid.shape
        pixels = (picture - _IMAGENET_MEAN[:, None, None]) / _IMAGENET_SPREAD[:, None, None]
        patches = pixels.reshape(3, rows, PATCH, columns, PATCH).transpose(1, 3, 0, 2, 4)[valid]
        embedded = self.embedding(patches.reshape(len(patches), -1))
        tokens = np.vstack([self.class_token, embedded + self._positions(rows, columns)[valid]])
        for block in self.blocks[:_EARLIER_LAYER]:
            block.update(tokens)
        earlier = normalised(tokens[1:])
        for block in self.blocks[_EARLIER_LAYER:]:
            block.update(tokens)
        return (earlier + normalised(tokens[1:])) / 2

    def _positions(self, rows: int, columns: int) -> np.ndarray:
        side = len(self.positions)
        return bicubic(side, columns) @ np.tensordot(bicubic(side, rows), self.positions, 1)


def normalised(tokens: np.ndarray) -> np.ndarray:
    """Layer norm, without its gain and bias."""
    centred = tokens - tokens.mean(axis=1, keepdims=True)
    variances = np.einsum("ij,ij->i", centred, centred) / WIDTH
    centred *= 1 / np.sqrt(variances[:, None] + _NORM_EPSILON)
    return centred


def _attend(query_key_value: np.ndarray) -> np.ndarray:
    """Multi-head self-attention, from (tokens, 3 × WIDTH) to (tokens, WIDTH)."""
    count = len(query_key_value)
    queries, keys, values = query_key_value.reshape(count, 3, _HEADS, -1).transpose(1, 2, 0, 3)
    attended = np.empty((count, *queries.shape[::2]), np.float32)
    ones = np.ones(count, np.float32)
    for head, (query, key, value) in enumerate(zip(queries, keys, values)):
        odds = key @ query.T
        odds -= odds.max(axis=0)
        np.exp(odds, out=odds)
        np.divide(odds.T @ value, (ones @ odds)[:, None], out=attended[:, head])
    return attended.reshape(count, WIDTH)


def _gelu(values: np.ndarray) -> None:
    """Applies GELU in place, in the form with tanh, which numpy's quick `exp` can give."""
    divisor = np.square(values)
    divisor *= -0.07135481
    divisor -= 1.5957691
    divisor *= values
    np.exp(divisor, out=divisor)
    divisor += 1
    values /= divisor


def _block(tensors: Mapping[str, np.ndarray], prefix: str) -> Block:
    def pair(name: str) -> tuple[np.ndarray, np.ndarray]:
        return tensors[f"{prefix}.{name}.weight"], tensors[f"{prefix}.{name}.bias"]

    def after_norm(norm: str, weights: np.ndarray, bias: np.ndarray) -> Linear:
        gain, shift = pair(norm)
        return Linear((weights * gain).T, bias + weights @ shift)

    def before_scale(scale: str, weights: np.ndarray, bias: np.ndarray) -> Linear:
        gain = tensors[f"{prefix}.{scale}.lambda1"]
        return Linear(weights.T * gain, bias * gain)

    query, key, value = (pair(f"attention.attention.{each}") for each in ("query", "key", "value"))
    scaled_query = [part * np.float32((WIDTH / _HEADS) ** -0.5) for part in query]
    joint_weights, joint_bias = map(np.concatenate, zip(scaled_query, key, value))
    return Block(
        after_norm("norm1", joint_weights, joint_bias),
        before_scale("layer_scale1", *pair("attention.output.dense")),
        after_norm("norm2", *pair("mlp.fc1")),
        before_scale("layer_scale2", *pair("mlp.fc2")),
    )


@lru_cache(maxsize=64)
def bicubic(old: int, new: int) -> np.ndarray:
    """The (new, old) matrix of Keys's cubic convolution with a = -0.75, as PyTorch resizes."""
    places = (np.arange(new) + 0.5) * old / new - 0.5
    taps = np.floor(places).astype(int)[:, None] + np.arange(-1, 3)
    x = np.abs(taps - places[:, None])
    weights = np.where(x <= 1, (1.25 * x - 2.25) * x * x + 1, -0.75 * (x - 1) * (x - 2) ** 2)
    matrix = np.zeros((new, old), np.float32)
    np.add.at(matrix, (np.arange(new)[:, None], taps.clip(0, old - 1)), weights)
    return matrix
