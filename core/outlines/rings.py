"""Many polygons' rings as flat arrays, so that numpy can work on all of them at once."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

_POLYGON_HEADER = struct.Struct("<BII")
_RING_HEADER = struct.Struct("<I")
_LITTLE_ENDIAN = 1
_POLYGON = 3


@dataclass(frozen=True)
class Rings:
    """The rings of many polygons. Each polygon's outer ring comes before its holes.

    Attributes:
        vertices: (vertices, 2), ring after ring, and none closed by its first vertex.
        sizes: (rings,), how many vertices each has.
        polygons: (rings,), the rising number of each one's polygon.
    """

    vertices: np.ndarray
    sizes: np.ndarray
    polygons: np.ndarray

    @classmethod
    def from_wkb(cls, polygons: Sequence[bytes], first_number: int) -> Rings:
        """Reads 2-D, little-endian WKB polygons, and numbers them from `first_number`."""
        rings = []
        numbers = []
        for number, wkb in enumerate(polygons, first_number):
            offset = _POLYGON_HEADER.size
            for _ in range(_POLYGON_HEADER.unpack_from(wkb)[2]):
                (size,) = _RING_HEADER.unpack_from(wkb, offset)
                offset += _RING_HEADER.size
                rings.append(np.frombuffer(wkb, "<f8", 2 * (size - 1), offset))
                numbers.append(number)
                offset += 16 * size
        sizes = np.array([len(ring) // 2 for ring in rings])
        return cls(np.concatenate(rings).reshape(-1, 2), sizes, np.array(numbers))

    def to_wkb(self) -> Iterator[bytes]:
        """Yields the WKB of each polygon."""
        ends = self.starts + self.sizes
        closed = np.insert(self.vertices, ends, self.vertices[self.starts], axis=0)
        data = closed.astype("<f8").tobytes()
        offset = 0
        for sizes in np.split(self.sizes + 1, self.outer[1:]):
            parts = [_POLYGON_HEADER.pack(_LITTLE_ENDIAN, _POLYGON, len(sizes))]
            for size in sizes.tolist():
                parts += [_RING_HEADER.pack(size), data[offset : offset + 16 * size]]
                offset += 16 * size
            yield b"".join(parts)

    @cached_property
    def starts(self) -> np.ndarray:
        """(rings,): the index of each ring's first vertex."""
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def outer(self) -> np.ndarray:
        """(polygons,): the index of each polygon's outer ring."""
        return np.flatnonzero(np.diff(self.polygons, prepend=-1))

    @property
    def numbers(self) -> np.ndarray:
        """(polygons,): each polygon's number."""
        return self.polygons[self.outer]

    @cached_property
    def following(self) -> np.ndarray:
        """(vertices,): the index of the next vertex on the same ring."""
        following = np.arange(1, len(self.vertices) + 1)
        following[self.starts + self.sizes - 1] = self.starts
        return following

    @cached_property
    def preceding(self) -> np.ndarray:
        """(vertices,): the index of the previous vertex on the same ring."""
        preceding = np.arange(-1, len(self.vertices) - 1)
        preceding[self.starts] = self.starts + self.sizes - 1
        return preceding

    @property
    def sides(self) -> np.ndarray:
        """(vertices, 2): the vector from each vertex to the next."""
        return self.vertices[self.following] - self.vertices

    @cached_property
    def signs(self) -> np.ndarray:
        """(vertices,): 1 or -1, so that by Green's theorem outer rings add, and holes take away."""
        signs = -np.sign(np.add.reduceat(self._strips(), self.starts))
        signs[self.outer] *= -1
        return np.repeat(signs, self.sizes)

    def areas(self) -> np.ndarray:
        """(polygons,): each polygon's area, without its holes."""
        return self.summed(self.signs * self._strips())

    def summed(self, values: np.ndarray) -> np.ndarray:
        """(polygons, ...): each polygon's sum of `values`, which has an entry for each vertex."""
        return np.add.reduceat(values, self.starts[self.outer])

    def spread(self, values: np.ndarray) -> np.ndarray:
        """(rings,): `values`, which has an entry for each polygon, repeated for its rings."""
        return np.repeat(values, np.diff(self.outer, append=len(self.sizes)))

    def only(self, is_kept: np.ndarray) -> Rings:
        """The rings of the polygons for which `is_kept` is true."""
        kept = self.spread(is_kept)
        return Rings(
            self.vertices[np.repeat(kept, self.sizes)], self.sizes[kept], self.polygons[kept]
        )

    def thinned(self, is_kept: np.ndarray) -> Rings:
        """The same rings, with only the vertices for which `is_kept` is true."""
        sizes = np.add.reduceat(is_kept.astype(int), self.starts)
        return Rings(self.vertices[is_kept], sizes, self.polygons)

    def _strips(self) -> np.ndarray:
        """The signed area between each side and the vertical axis."""
        sides = self.sides
        return (self.vertices[:, 0] + sides[:, 0] / 2) * sides[:, 1]
