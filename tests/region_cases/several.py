"""Calls of `partition` with a mapping of weights, and what they promise for each."""

import re
from types import SimpleNamespace

import numpy as np

from region_cases import amounts
from region_cases.balance import Balance
from region_cases.drawing import disguised, pick


def draw_weights(rng, draft):
    """The one that was drawn, or a mapping with that among others."""
    if rng.random() < 0.6:
        return draft.one_weight
    shape, count = draft.inside.shape, pick(rng, 0, 1, 1, 1, 2, 4)
    fields = [amounts.retyped(rng, amounts.draw_field(rng, shape)) for _ in range(count)]
    fields.insert(rng.integers(count + 1), draft.one_weight)
    return {f"w{at}": disguised(rng, each) for at, each in enumerate(fields)}


def for_some(rng, names, draw):
    """A mapping with a value for the first name, and for most of the others."""
    return {name: draw(name) for at, name in enumerate(names) if not at or rng.random() < 0.7}


def each_weight(call):
    """As calls of their own, for those that the parts must keep to."""

    def own(value, name, default):
        return value.get(name, default) if isinstance(value, dict) else value

    return {
        name: SimpleNamespace(
            weights=np.ma.asarray(weights),
            tolerance=own(call.tolerance, name, 0.01),
            limits=own(call.limits, name, None),
            strict=call.strict,
        )
        for name, weights in call.weights.items()
        if call.parts is not None or own(call.limits, name, None) is not None
    }


def check_balance(call, ground, labels, messages):
    parts, calls = labels.max() if call.parts is None else call.parts, each_weight(call)
    telling = {name: own for name, own in calls.items() if own.weights.data[labels > 0].any()}
    named = re.match(r"for '(\w+)'", messages[0]) if messages else None
    assert named or not messages, f"the warning names no weight: {messages}"
    for name, own in (telling or dict([next(iter(calls.items()))])).items():
        balance = Balance.of_parts(labels, own, ground, parts)
        if named and named[1] == name:
            balance.assert_told(messages)
        elif named and f"'{name}'" in messages[0]:
            assert not balance.is_in.all(), f"{name} is named, but balanced: {messages}"
        else:
            balance.assert_told([])
