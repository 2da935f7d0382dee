"""Runs one case on one or two builds, which take turns."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from . import cache, figures
from .builds import Build, Call, Reply
from .cases import Case
from .judge import VERSION, Judge

# A call is made a second and a third time if it took less than these seconds.
_REPEAT_UNDER = 0.5, 0.15

Stages = dict[str, tuple[int, int, int]]


@dataclass
class Outcome:
    fault: str = ""  # why it is not valid
    solved: bool = False
    warning: str = ""
    figures: dict[str, float] = field(default_factory=dict)
    stages: Stages = field(default_factory=dict)
    labels: np.ndarray | None = None


def summed(counts: Iterable[Stages]) -> Stages:
    total: Stages = {}
    for stages in counts:
        for name, row in stages.items():
            total[name] = tuple(a + b for a, b in zip(total.get(name, (0, 0, 0)), row, strict=True))
    return total


def _timed(builds: list[Build], call: Call) -> list[Reply]:
    replies = [build.run(call) for build in builds]
    for limit in _REPEAT_UNDER:
        # Either all go again or none does, since the best of more tries is less.
        if any(reply.fault for reply in replies) or min(r.seconds for r in replies) > limit:
            break
        for build, reply in zip(builds, replies, strict=True):
            again = build.run(call)
            reply.seconds, reply.fault = min(reply.seconds, again.seconds), again.fault
            if not again.fault and not np.array_equal(again.result, reply.result):
                reply.fault = "the same call gave other labels"
    return replies


def _outcome(judge: Judge, reply: Reply, rival: Reply | None) -> Outcome:
    fault = judge.fault(reply)
    if rival is not None and rival.fault:
        fault = fault or f"the partition to compare with failed: {rival.fault}"
    if fault:
        return Outcome(fault, labels=reply.result)
    found = judge.figures(reply, rival)
    return Outcome("", judge.is_solved(reply), reply.warning, found, reply.stages, reply.result)


def _series(case: Case, build: Build, rival: Reply) -> Outcome:
    """The last step's figures, but the mean time and weight moved. Every step is checked."""
    labels, replies, moved, solved = case.get("labels"), [], [], True
    plain = case.get("weights") / case.series.factor(labels.shape, 0)
    for step in range(1, case.series.steps + 1):
        weights = plain * case.series.factor(labels.shape, step)
        call = Call("rebalance", case.call.arguments | {"labels": labels, "weights": weights})
        judge, reply = Judge(replace(case, call=call)), build.run(call)
        if fault := judge.fault(reply):
            return Outcome(f"step {step}: {fault}", labels=reply.result)
        solved &= judge.is_solved(reply)
        moved.append(100 * figures.moved(labels, reply.result, weights))
        labels = reply.result
        replies.append(reply)
    whole = replace(
        reply,
        seconds=np.mean([each.seconds for each in replies]),
        stages=summed(each.stages for each in replies),
    )
    outcome = _outcome(judge, whole, rival)
    if not outcome.fault:
        outcome.solved, outcome.figures["moved"] = solved, float(np.mean(moved))
    return outcome


def _outcomes(case: Case, builds: list[Build]) -> list[Outcome]:
    if case.rival is None:
        rivals = [None] * len(builds)
    elif "time_over_fresh" in case.extras:
        rivals = _timed(builds, case.rival)
    else:
        rivals = [build.run(case.rival) for build in builds]
    if case.series is not None:
        return [_series(case, *pair) for pair in zip(builds, rivals, strict=True)]
    judge = Judge(case)
    return [_outcome(judge, *pair) for pair in zip(_timed(builds, case.call), rivals, strict=True)]


def run(case: Case, build: Build, against: Build | None, *, fresh: bool) -> list[Outcome]:
    """The build's outcome, and then the other's. The last is kept, for later runs against it."""
    last = against or build
    key = cache.digest((VERSION, last.identity, case.call, case.rival, case.series, case.extras))
    if against and not fresh and (kept := cache.load("results", key)) is not None:
        return [*_outcomes(case, [build]), kept]
    outcomes = _outcomes(case, [build, against] if against else [build])
    if not (outcomes[-1].fault or last.tuning or last.counts):
        cache.store("results", key, outcomes[-1])
    return outcomes
