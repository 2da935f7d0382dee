"""Noise that makes borders ragged. Each region sees one tile of it from a place of its own."""

import math
from typing import Any, NamedTuple

import numpy as np

from gridfast._core.errors import GridError
from gridfast._core.scalars import as_fraction
from gridfast._core.types import Array

_LARGEST_TILE = 512


class Noise(NamedTuple):
    tile: Array | None = None  # in cells of distance
    shifts: Array | None = None


class Roughness(NamedTuple):
    amount: float = 0.0
    generator: "np.random.Generator | None" = None

    @classmethod
    def of(cls, roughness: Any, rng: Any) -> "Roughness":
        amount = as_fraction(roughness, "roughness")
        if not amount and rng is None:
            return cls()
        try:
            return cls(amount, np.random.default_rng(rng))
        except (TypeError, ValueError) as error:
            kind = TypeError if isinstance(error, TypeError) else GridError
            raise kind(f"rng must be a seed or a generator for default_rng: {error}") from None

    def noise(self, regions: int, width: float) -> Noise:
        """A fractal, with bumps up to the width of a region."""
        if not self.amount or self.generator is None:
            return Noise()
        side = min(1 << max(int(width).bit_length(), 4), _LARGEST_TILE)
        tile = np.zeros((2, 2))
        while len(tile) < side:
            for _ in range(2):  # double one axis by linear interpolation, then the other
                between = (tile + np.roll(tile, -1, axis=0)) / 2
                tile = np.stack([tile, between], axis=1).reshape(-1, tile.shape[1]).T
            spacing = side // len(tile)
            height = spacing + 3 * math.sqrt(spacing)
            tile = tile + (self.generator.random(tile.shape) - 0.5) * height
        shifts = self.generator.integers(side, size=(regions, 2)).astype(np.int32)
        return Noise((self.amount * tile).astype(np.float32, order="C"), shifts)
