"""`box_cut` beside plain recursive bisection, even tiles, and the time of `partition`."""

from functools import partial
from statistics import geometric_mean

import numpy as np
import region_inputs as inputs
from timing import Target, figure, markdown_table, medians, milliseconds, targets_table

import gridfast

COUNTS = 16, 97, 256, 1024
# For each count: the most that the largest box may be of an even tile, by default and aligned.
LAND_TARGETS = {256: (0.88, 0.91), 1024: (0.81, 0.84)}
EVEN = [((1000, 1000), 16, 250), ((1024, 1024), 1024, 32), ((600, 1500), 40, 150)]
EVEN += [((100, 100, 100), 125, 20)]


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
    rows, ratios = [], []
    for name, (weights, mask) in rasters.items():
        for count in COUNTS:
            cut = partial(gridfast.box_cut, weights, count, mask=mask)
            rival = partial(gridfast.partition, weights, count, mask=mask)
            seconds, others = medians({"box_cut": cut, "partition": rival}, rounds=5).values()
            ours = gridfast.measure(cut().grid(), weights)
            plain = gridfast.measure(bisection(weights, count) * (mask is None or mask), weights)
            excess, plains = (m.weights.max() * count / weights.sum() - 1 for m in (ours, plain))
            ratios.append((excess / plains, ours.boundary / plain.boundary, seconds / others))
            figures = f"{excess:.2%}", f"{plains:.2%}", *map(figure, ratios[-1][1:])
            rows.append([name, f"{count:,}", *figures, milliseconds(seconds)])
    excesses, boundaries, times = zip(*ratios, strict=True)
    targets = [
        Target("excess over bisection's, worst", max(excesses), at_most=1),
        Target("the same, geometric mean", geometric_mean(excesses), at_most=0.35, aim=0.2),
        Target("boundary over bisection's, worst", max(boundaries), at_most=1.08),
        Target("time over `partition`'s, worst", max(times), at_most=1),
    ]
    header = ["raster", "boxes", "excess", "bisection's", "boundary over bisection's"]
    return targets, markdown_table([*header, "time over `partition`'s", "ms"], rows)


def skipping_land():
    sea = inputs.water()
    rows, targets = [], []
    for count, limits in LAND_TARGETS.items():
        rows.append([f"{count:,}"])
        for aligned, limit in zip((False, True), limits, strict=True):
            cut = partial(gridfast.box_cut, sea, count, mask=sea, outside=1, aligned=aligned)
            boxes, (seconds,) = cut(), medians({"box_cut": cut}, rounds=3).values()
            largest = (boxes.stop - boxes.start).prod(axis=1).max() / (sea.size / count)
            name = f"largest of {count:,} boxes over an even tile{', aligned' * aligned}"
            targets.append(Target(name, largest, at_most=limit))
            rows[-1] += [figure(largest), milliseconds(seconds)]
    header = ["boxes, `outside=1`", "largest over an even tile", "ms", "with `aligned`", "ms"]
    return targets, markdown_table(header, rows)


def even_division():
    uneven = 0
    for shape, count, side in EVEN:
        boxes = gridfast.box_cut(np.ones(shape, np.int32), count)
        uneven += np.count_nonzero((boxes.stop - boxes.start != side).any(axis=1))
    return Target("boxes of uniform grids that are not the equal cubes", uneven, at_most=0)


def report():
    (first, weighted), (second, land) = balance(), skipping_land()
    print(targets_table(*first, *second, even_division()))
    return f"{weighted}\n\n{land}"
