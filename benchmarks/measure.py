"""`measure` beside scikit-image's labelling alone, and the time to draw a picture."""

import io
from functools import partial

import numpy as np
import skimage.measure
from timing import figure, markdown_table, medians, milliseconds

import gridfast
from gridfast import generate


def report():
    random = np.random.default_rng(0)
    grids = {
        "`snake_cut`, 256 parts": gridfast.snake_cut(generate.weights(1000, rng=0), 256),
        "`partition`, 256 parts": gridfast.partition(generate.weights(1000, rng=0), 256),
        "`fill_triangle`, n = 1000": gridfast.fill_triangle(generate.diagonal(1000, rng=0)),
        "noise of 0 and 1": random.integers(2, size=(1000, 1000), dtype=np.int32),
        "noise of 1 to 5": random.integers(1, 6, size=(1000, 1000), dtype=np.int32),
        "10^6 different labels": gridfast.assemble(generate.links(1000, rng=0)),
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
    return markdown_table(["labels", "`measure`", "`label`", "times faster", "a PNG"], rows)
