"""`measure` beside scikit-image's labelling alone, `halos` beside `measure`, and pictures."""

import io
from functools import partial

import numpy as np
import skimage.measure
from timing import (
    Result,
    figure,
    figures_table,
    markdown_table,
    medians,
    milliseconds,
)

import gridfast
from gridfast import generate


def distinct_labels(side):
    return gridfast.assemble(generate.links(side, rng=0))


def spread_out(labels):
    return labels * np.int32((2**31 - 1) // labels.max())


def sparse_growth():
    """The time for a cell at 4 x 10^6 sparse labels, over that at 10^6."""
    calls = {n: partial(gridfast.measure, spread_out(distinct_labels(n))) for n in (1000, 2000)}
    small, large = medians(calls, rounds=5).values()
    return Result("sparse labels: time a cell, 4 x 10^6 over 10^6", large / small / 4)


def halo_times(labels):
    halos = partial(gridfast.halos, labels)
    calls = {
        "`measure`": partial(gridfast.measure, labels),
        "its `neighbours` too": lambda: gridfast.measure(labels).neighbours,
        "`halos`": halos,
        "`halos` as a `dict`": lambda: dict(halos().items()),
        "`width=2`": partial(halos, 2),
        "`corners=True`": partial(halos, corners=True),
    }
    times = medians(calls)
    return markdown_table(["labels", *times], [["1,000 parts", *map(milliseconds, times.values())]])


def report():
    random, weights = np.random.default_rng(0), generate.weights(1000, rng=0)
    grids = {
        "`snake_cut`, 256 parts": gridfast.snake_cut(weights, 256),
        "`partition`, 256 parts": gridfast.partition(weights, 256),
        "100 x 100 x 100 in 64 parts": gridfast.partition(weights.reshape(100, 100, 100), 64),
        "`fill_triangle`, n = 1000": gridfast.fill_triangle(generate.diagonal(1000, rng=0)),
        "noise of 0 and 1": random.integers(2, size=(1000, 1000), dtype=np.int32),
        "noise of 1 to 5": random.integers(1, 6, size=(1000, 1000), dtype=np.int32),
        "10^6 different labels": distinct_labels(1000),
        "the same, spread up to 2^31": spread_out(distinct_labels(1000)),
    }
    rows = []
    for name, labels in grids.items():
        label = partial(skimage.measure.label, labels, connectivity=1)
        assert gridfast.measure(labels).pieces.sum() == label().max()
        ours, theirs = medians(
            {"ours": partial(gridfast.measure, labels), "theirs": label}
        ).values()
        draw = partial(
            lambda grid: gridfast.io.write_grid(io.BytesIO(), grid, format="png"), labels
        )
        (drawn,) = medians({"png": draw}, rounds=3).values()
        rows.append(
            [name, *map(milliseconds, (ours, theirs)), figure(theirs / ours), milliseconds(drawn)]
        )
    halo_table = halo_times(gridfast.partition(weights, 1000))
    table = markdown_table(["labels", "`measure`", "`label`", "times faster", "a PNG"], rows)
    return f"{table}\n\n{figures_table(sparse_growth())}\n\n{halo_table}"
