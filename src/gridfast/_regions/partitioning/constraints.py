"""From what `partition` is asked to keep to for each weight, to the problem that it solves."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gridfast._core.errors import GridError
from gridfast._core.scalars import as_flag, is_sequence
from gridfast._core.types import Array
from gridfast._regions.engine.solver import MOST_WEIGHTS
from gridfast._regions.limits import Given, Limits, as_limits
from gridfast._regions.partitioning.blending import even_blend, limited_blend
from gridfast._regions.problem import Problem
from gridfast._regions.targets import Goal, Tolerance
from gridfast._regions.weights import Weighing
from gridfast._space.domain import Domain
from gridfast._space.named import naming

TOLERANCE = 0.01


@dataclass(frozen=True)
class Constraints:
    """By the names of the weights, of which a plain array's is None."""

    tolerances: dict[Any, Tolerance]
    limits: dict[Any, Given]

    @classmethod
    def of(
        cls, names: list[Any], parts: Any, tolerance: Any, strict: Any, limits: Any
    ) -> "Constraints":
        if len(names) > MOST_WEIGHTS:
            message = f"at most {MOST_WEIGHTS} weights can be balanced, not {len(names):,}"
            raise GridError(message, argument="weights")
        is_strict, shares = as_flag(strict, "strict"), _by_name(tolerance, "tolerance", names)
        pairs = _by_name(limits, "limits", names)
        given = {name: pair for name, pair in pairs.items() if pair is not None}
        if parts is None and not given:
            raise TypeError("partition needs parts, or limits from which to choose their count")
        constraints = cls({}, {})
        for name in names:
            with naming(name):
                constraints.tolerances[name] = Tolerance.of(shares.get(name, TOLERANCE), is_strict)
                if name in given:
                    constraints.limits[name] = as_limits(given[name])
        idle = [name for name in names if parts is None or name in given]
        if len(idle) < len(names) and not isinstance(tolerance, Mapping):
            idle = []  # one tolerance for all is meant for those that have no limits
        if any(constraints.tolerances[name].share != TOLERANCE for name in idle):
            raise _both_say("tolerance")
        if given and is_sequence(parts):
            raise _both_say("shares in parts")
        return constraints

    def problem(
        self,
        domain: Domain,
        arrays: dict[Any, Array],
        shares: Array | int,
        room: int,
        is_connected: bool,
    ) -> Problem:
        """With `shares` of 0, the limits choose the count, up to `room`."""
        is_open = isinstance(shares, int) and not shares
        weighings, tolerances = self._weighings(domain, arrays, is_open), dict(self.tolerances)
        limits = {
            name: Limits.of(self.limits[name], weighing, chooses_count=is_open)
            for name, weighing in weighings.items()
            if name in self.limits
        }
        if limits and isinstance(shares, int):
            shares = min(_settled_count(shares, domain, weighings, limits), room)
            tolerances |= {name: Tolerance(TOLERANCE, True, each) for name, each in limits.items()}
        several = [
            Problem(
                domain, each, Goal.of(each, shares, tolerances[name]), is_connected=is_connected
            )
            for name, each in weighings.items()
        ]
        if len(several) == 1:
            return several[0]
        if len(limits) == len(several):
            return limited_blend(several)
        return even_blend(several, shares)

    def _weighings(
        self, domain: Domain, arrays: dict[Any, Array], is_open: bool
    ) -> dict[Any, Weighing]:
        """Of those that say anything about the parts. One that is 0 everywhere does not."""
        found, blank = dict[Any, Weighing](), dict[Any, Weighing]()
        for name, array in arrays.items():
            with naming(name):
                weighing = Weighing.on(domain, array, name)
            if name in self.limits or not is_open:
                (blank if weighing.is_blank else found)[name] = weighing
        for name in blank:
            if name in self.limits and (self.limits[name][0] or not found):
                with naming(name):
                    raise GridError("every weight is 0, so limits mean nothing", argument="weights")
        return found or dict([*blank.items()][:1])


def _by_name(value: Any, argument: str, names: list[Any]) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        is_list = len(names) > 1 and is_sequence(value)
        if is_list and (argument == "tolerance" or any(map(is_sequence, value))):
            raise TypeError(f"{argument} for each weight must be a mapping from their names")
        return dict.fromkeys(names, value)
    for name in value:
        if name is None or name not in names:
            known = f"has only {', '.join(map(repr, names))}"
            raise GridError(
                f"{argument} names {name!r}, but weights "
                + ("is one array, with no names" if names == [None] else known),
                argument=argument,
            )
    return value


def _both_say(other: str) -> GridError:
    message = f"limits and {other} both say what a part may weigh; give one of them"
    return GridError(message, argument="limits")


def _settled_count(
    count: int, domain: Domain, weighings: dict[Any, Weighing], limits: dict[Any, Limits]
) -> int:
    """The count, or for 0 the one to aim for: what the caps need, or else what the floors allow."""

    def settled(name: Any, count: int) -> int:
        with naming(name):
            return limits[name].settle_count(count, domain, weighings[name])

    counts = {name: settled(name, count) for name in limits}
    needed = [counts[name] for name, each in limits.items() if each.has_cap]
    count = max(needed) if needed else min(counts.values())
    for name in limits:
        if counts[name] != count:
            try:
                settled(name, count)
            except GridError as error:
                other = next(each for each in limits if counts[each] == count)
                error.args = (f"{error}, but the limits of {other!r} call for {count:,}",)
                raise
    return count
