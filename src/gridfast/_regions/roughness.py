"""The style of the regions, and the noise that makes their borders ragged."""

import itertools
import math
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from gridfast._core.arrays import as_generator
from gridfast._core.scalars import as_choice, as_fraction
from gridfast._core.types import Array, Grid

Style: TypeAlias = Literal["short", "round"]

_LARGEST_TILE = 512
# Of the boundary. New brickwork has under 6%, and round regions mostly 20% to 30%.
_FEWEST_STAIRS = 0.15
_SAMPLED_CELLS = 50_000


class Noise(NamedTuple):
    """Each region sees one tile from a place of its own."""

    tile: Array | None = None  # in cells of distance
    shifts: Array | None = None

    def taken(self, regions: Array) -> "Noise":
        return self if self.shifts is None else self._replace(shifts=self.shifts[regions])


class Roughness(NamedTuple):
    amount: float = 0.0
    generator: "np.random.Generator | None" = None

    @classmethod
    def of(cls, roughness: Any, rng: Any) -> "Roughness":
        amount = as_fraction(roughness, "roughness")
        return cls(amount, as_generator(rng)) if amount or rng is not None else cls()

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


def as_rounding(style: Any, rough: Roughness) -> Roughness | None:
    """How rough round parts are to be, or None for the short style."""
    is_round = as_choice(style, "style", get_args(Style)) == "round"
    return rough if is_round or rough.amount else None


def looks_round(labels: Grid) -> bool:
    """Slanting borders are stairs, whose cells touch the other side along two axes."""
    grid = labels.squeeze()
    if grid.ndim < 2 or min(grid.shape) < 3:
        return False
    step = round((1 + grid.size / _SAMPLED_CELLS) ** (1 / (grid.ndim - 1))) | 1

    def sample(moved: int = -1, by: int = 0) -> Grid:
        starts = [1 + by * (axis == moved) for axis in range(grid.ndim)]
        steps = [step] * (grid.ndim - 1) + [1]
        spans = zip(starts, grid.shape, steps, strict=True)
        return grid[tuple(slice(start, start + side - 2, step) for start, side, step in spans)]

    own = sample()
    beside = [(axis, sample(axis, by)) for axis in range(grid.ndim) for by in (-1, 1)]
    sides = [(axis, other, (other != own) & (other > 0) & (own > 0)) for axis, other in beside]
    stairs = sum(
        np.count_nonzero(is_face & (first == second))
        for (axis, first, is_face), (other_axis, second, _) in itertools.combinations(sides, 2)
        if axis != other_axis
    )
    faces = sum(np.count_nonzero(is_face) for *_, is_face in sides)
    return bool(stairs > _FEWEST_STAIRS * (grid.ndim - 1) * faces)
