"""`partition`'s round style: parts with short boundaries are then gathered round their centres."""

from typing import Any, Literal, TypeAlias

import numpy as np

from gridfast._core.errors import GridError
from gridfast._regions.attempts import Attempt
from gridfast._regions.roughness import Roughness
from gridfast._regions.scales import levels_for, width_of
from gridfast._regions.space import Space
from gridfast._regions.targets import Goal, Units

Style: TypeAlias = Literal["short", "round"]

_NODES_PER_PART = 32  # on the level where the centres settle


def as_rounding(style: Any, roughness: Any, rng: Any) -> Roughness | None:
    """How rough round parts are to be, or None for the short style."""
    if not isinstance(style, str) or style not in ("short", "round"):
        kind = GridError if isinstance(style, str) else TypeError
        raise kind(f'style must be "short" or "round", not {style!r:.40}')
    rough = Roughness.of(roughness, rng)
    return rough if style == "round" or rough.amount else None


def rounded(space: Space, units: Units, goal: Goal, short: Attempt, rough: Roughness) -> Attempt:
    """Balance comes first: where rounder parts would miss by more, the short ones stay."""
    parts, shape = len(goal.low), space.inside.shape
    area = np.count_nonzero(short.labels) / parts
    noise = rough.noise(parts, width_of(area, shape))

    def _attempt(levels: int) -> Attempt:
        labels, loads = short.labels.copy(), np.empty(parts, np.int64)
        weights = None if units.grid is None else units.grid.ravel()
        work = space.engine.round(
            weights, goal.low, goal.high, *noise, levels, labels.ravel(), loads
        )
        return Attempt(labels, loads, goal.miss(loads), short.work + work)

    levels = levels_for(area / _NODES_PER_PART, shape)
    best = _attempt(levels)
    if best.miss > short.miss and levels:
        best = _attempt(levels - 1)
    return best if best.miss <= short.miss else short
