"""A case, and the draw that it is made from."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .builds import Build, Call
from .figures import Links


class HotSpot(NamedTuple):
    """A bell of extra weight that goes once round an ellipse."""

    height: float
    width: float  # as a share of the shorter side
    steps: int

    def factor(self, shape: tuple[int, int], step: int) -> np.ndarray:
        angle = 2 * np.pi * step / self.steps
        down, across = (
            np.exp(-(((np.arange(n) - n * (0.5 + 0.3 * at)) / (self.width * min(shape))) ** 2) / 2)
            for n, at in zip(shape, (np.sin(angle), np.cos(angle)), strict=True)
        )
        return 1 + self.height * np.outer(down, across)


@dataclass
class Case:
    ground: str  # what the input is, in a word or two
    call: Call
    extras: tuple[str, ...] = ()  # figures beyond its job's usual ones
    rival: Call | None = None  # the same build's answer to this is a yardstick
    series: HotSpot | None = None  # the call is repeated on its own result, under this load
    points: np.ndarray | None = None  # of a mesh

    def get(self, name: str, default: Any = None) -> Any:
        return (self.call.arguments | (self.call.optional or {})).get(name, default)

    @property
    def mask(self) -> np.ndarray:
        if self.call.job == "rebalance":
            return self.get("labels") > 0
        mask = self.get("space", self.get("mask"))
        return np.ones(self.get("weights").shape, bool) if mask is None else mask

    @property
    def links(self) -> Links:
        return Links(self.get("wrap", False), self.get("bridges"))

    @property
    def shares(self) -> np.ndarray:
        """Of each region, in any unit."""
        if self.call.job == "grow":
            return self.get("sizes", self.get("shares", np.ones(len(self.get("seeds")))))
        parts = self.get("parts")
        parts = self.get("labels").max() if parts is None else parts
        return parts if np.ndim(parts) else np.ones(parts)

    def __str__(self) -> str:
        def brief(value: Any) -> str:
            if isinstance(value, np.ndarray):
                return f"<{value.dtype} {' x '.join(map(str, value.shape))}>"
            return repr(value)

        given = self.call.arguments | (self.call.optional or {})
        listed = ", ".join(f"{name}={brief(value)}" for name, value in given.items())
        under = f", under {self.series}" if self.series else ""
        return f"{self.ground}, {len(self.shares):,} regions: {self.call.job}({listed}){under}"


def call(job: str, **arguments: Any) -> Call:
    """Leaves out the arguments that are None."""
    return Call(job, {name: value for name, value in arguments.items() if value is not None})


class Draw:
    """The chances of one case. They depend on no other case, so it can be repeated alone."""

    def __init__(self, seed: int, family: str, number: int, reference: Build) -> None:
        self._key, self._number = [seed, zlib.crc32(family.encode())], number
        self.rng = np.random.default_rng([*self._key, number])
        self.make = reference.make

    def in_turn(self, choices: Sequence[Any]) -> Any:
        """Each choice comes once before any comes again, so that a few draws meet them all."""
        lap, place = divmod(self._number, len(choices))
        names = repr([getattr(choice, "__name__", choice) for choice in choices])
        shuffler = np.random.default_rng([*self._key, lap, zlib.crc32(names.encode())])
        return choices[shuffler.permutation(len(choices))[place]]

    def pick(self, *choices: Any) -> Any:
        return choices[self.rng.integers(len(choices))]

    def real(self, low: float, high: float) -> float:
        """Even in its logarithm, to three digits."""
        return float(f"{low * (high / low) ** self.rng.random():.3g}")

    def whole(self, low: float, high: float) -> int:
        """Even in its logarithm."""
        return round(low * (high / low) ** self.rng.random())

    def count(self, low: int, high: int, mask: np.ndarray, cells_each: int = 30) -> int:
        """A number of regions. Draws take the thirds of the range in turn."""
        high = max(min(high, np.count_nonzero(mask) // cells_each), low)
        third = self.in_turn(range(3))
        return round(low * (high / low) ** ((third + self.rng.random()) / 3))

    def shape(self, fewest: int, most: int, ndim: int = 2) -> tuple[int, ...]:
        sides = np.exp(self.rng.uniform(-0.5, 0.5, ndim))
        sides *= (self.whole(fewest, most) / sides.prod()) ** (1 / ndim)
        return tuple(round(side) for side in sides)

    def tolerance(self) -> float:
        return self.pick(0.001, 0.005, 0.01, 0.01, 0.01, 0.03, 0.05)

    def parts(self, count: int) -> int | np.ndarray:
        """The count, or one time in five, unequal shares."""
        return self.rng.uniform(1, 4, count) if self.rng.random() < 0.2 else count
