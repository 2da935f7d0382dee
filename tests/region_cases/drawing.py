"""What every draw uses."""

from types import SimpleNamespace

import numpy as np

OMITTED = object()  # the argument keeps its default


class Draft(SimpleNamespace):
    """The rows drawn so far, with None for those omitted."""


def pick(rng, *choices):
    """One of them, unconverted. Repeat a choice to favour it."""
    return choices[rng.integers(len(choices))]


def one_of(*choices):
    return lambda rng, _: pick(rng, *choices)


def disguised(rng, value):
    """The same values, at times in another layout."""
    if type(value) is not np.ndarray or not value.size:
        return value
    match rng.integers(12):
        case 0:
            return np.asfortranarray(value)
        case 1:
            return np.flip(np.flip(value).copy())
        case 2:
            return value.repeat(2, -1)[..., ::2]
        case 3:
            return value.astype(value.dtype.newbyteorder())
        case 4:
            return value.tolist()
    return value
