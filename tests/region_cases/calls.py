"""Calling a job, with the promises that any call keeps."""

import inspect
import pickle
import warnings

import numpy as np

from gridfast import BalanceWarning


def outcome(function, **arguments):
    """The labels, and the text of each warning."""
    before = {name: pickle.dumps(value) for name, value in arguments.items()}
    with warnings.catch_warnings(record=True, action="always") as caught:
        labels = function(**arguments)
    for name, value in arguments.items():
        assert pickle.dumps(value) == before[name], f"the call changes its {name}"
        is_view = isinstance(value, np.ndarray) and np.may_share_memory(labels, value)
        assert not is_view, f"the result shares memory with {name}"
    for each in caught:
        assert each.category is BalanceWarning, f"a stray warning: {each.message!r}"
    assert type(labels) is np.ndarray, "the result is not a plain array"
    assert labels.dtype == np.int32, "the result is not int32"
    assert labels.flags.c_contiguous, "the result is not in C order"
    assert labels.min() >= 0, "a label is negative"
    return labels, [str(each.message) for each in caught]


class Call:
    """Every argument as an attribute, with the defaults filled in."""

    def __init__(self, function, arguments):
        self._function, self._given = function, arguments
        bound = inspect.signature(function).bind(**arguments)
        bound.apply_defaults()
        vars(self).update(bound.arguments)

    def again(self, **changes):
        return outcome(self._function, **self._given | changes)
