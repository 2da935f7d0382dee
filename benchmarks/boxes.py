"""`box_cut` beside plain recursive bisection, even tiles, and the time of `partition`."""

from functools import partial

import numpy as np
import region_inputs as inputs
from timing import figure, markdown_table, medians, milliseconds

import gridfast

COUNTS = 16, 97, 256, 1024


def bisection(weights, parts):
    """Labels from halving the count across the longest side, where the heavier half is lightest."""
    labels = np.zeros(weights.shape, np.int32)
    waiting = [(weights, labels, parts)]
    label = 0
    while waiting:
        loads, out, count = waiting.pop()
        if count == 1:
            out[...] = label = label + 1
            continue
        axis, few = np.argmax(loads.shape), count // 2
        loads, out = loads.swapaxes(0, axis), out.swapaxes(0, axis)
        before = loads.reshape(len(loads), -1).sum(axis=1).cumsum()
        at = np.maximum(before / few, (before[-1] - before) / (count - few))[:-1].argmin() + 1
        for half, share in (slice(at), few), (slice(at, None), count - few):
            waiting.append((loads[half].swapaxes(0, axis), out[half].swapaxes(0, axis), share))
    return labels


def balance():
    sea = inputs.ocean()
    rasters = {
        "ocean": (sea.astype(np.int32), sea),
        "elevation": (inputs.elevation(), None),
        "gaussians": (inputs.gaussians(), None),
    }
    rows = []
    for name, (weights, mask) in rasters.items():
        for count in COUNTS:
            cut = partial(gridfast.box_cut, weights, count, mask=mask)
            rival = partial(gridfast.partition, weights, count, mask=mask)
            seconds, others = medians({"box_cut": cut, "partition": rival}, rounds=5).values()
            ours = gridfast.measure(cut().grid(), weights)
            plain = gridfast.measure(bisection(weights, count) * (mask is None or mask), weights)
            excess, plains = (m.weights.max() * count / weights.sum() - 1 for m in (ours, plain))
            ratios = ours.boundary / plain.boundary, seconds / others
            figures = f"{excess:.2%}", f"{plains:.2%}", *map(figure, ratios)
            rows.append([name, f"{count:,}", *figures, milliseconds(seconds)])
    header = ["raster", "boxes", "excess", "bisection's", "boundary over bisection's"]
    return markdown_table([*header, "time over `partition`'s", "ms"], rows)


def skipping_land():
    sea = inputs.water()
    rows = []
    for count in 256, 1024:
        rows.append([f"{count:,}"])
        for aligned in False, True:
            cut = partial(gridfast.box_cut, sea, count, mask=sea, outside=1, aligned=aligned)
            boxes, (seconds,) = cut(), medians({"box_cut": cut}, rounds=3).values()
            largest = (boxes.stop - boxes.start).prod(axis=1).max() / (sea.size / count)
            rows[-1] += [figure(largest), milliseconds(seconds)]
    header = ["boxes, `outside=1`", "largest over an even tile", "ms", "with `aligned`", "ms"]
    return markdown_table(header, rows)


def report():
    return f"{balance()}\n\n{skipping_land()}"
