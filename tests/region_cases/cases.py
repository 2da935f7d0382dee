"""The case that a number stands for."""

import re
import zlib
from typing import NamedTuple

import numpy as np

from gridfast import Space
from region_cases import grow, partition, rebalance
from region_cases.drawing import OMITTED, Draft, disguised

JOBS = {"partition": partition, "grow": grow, "rebalance": rebalance}


class Case(NamedTuple):
    job: str
    arguments: dict

    def __str__(self):
        """The call, to paste into a test. It leaves out how the arrays lie in memory."""
        lines = (f"    {name}={_literal(value)},\n" for name, value in self.arguments.items())
        return re.sub(r"\b(nan|inf)\b", r"np.\1", f"{self.job}(\n{''.join(lines)})")


def draw_case(number):
    job = list(JOBS)[number % len(JOBS)]
    draft, arguments = Draft(), {}
    for name, draw in JOBS[job].DRAWS.items():
        rng = np.random.default_rng([number, zlib.crc32(name.encode())])
        value = draw(rng, draft)
        setattr(draft, name.lstrip("_"), None if value is OMITTED else value)
        # A row with a leading underscore is only for later rows to read.
        if value is not OMITTED and not name.startswith("_"):
            arguments[name] = disguised(rng, value)
    return Case(job, arguments)


def _literal(value):
    if isinstance(value, dict):
        return f"{{{', '.join(f'{name!r}: {_literal(each)}' for name, each in value.items())}}}"
    if isinstance(value, Space):
        given = value._given
        if len(value.shape) == 1:
            first, options = given.edges, {"cells": given.size, "lengths": given.lengths}
            options["points"] = given.points
        else:
            first, options = given.inside, {"wrap": given.wrap, "corners": given.corners}
            options["bridges"] = np.stack(np.unravel_index(given.bridges, value.shape), axis=-1)
            options["spacing"] = given.spacing
        listed = "".join(f", {name}={_literal(each)}" for name, each in options.items())
        return f"Space.{'grid' if first.dtype == bool else 'graph'}({_literal(first)}{listed})"
    if np.ma.isMaskedArray(value):
        return f"np.ma.array({_literal(value.data)}, mask={np.ma.getmaskarray(value).tolist()})"
    if isinstance(value, np.ndarray):
        cells = f'{value.tolist()}, "{value.dtype}"'
        return f"np.array({cells})" if value.size else f'np.empty({value.shape}, "{value.dtype}")'
    return repr(value)
