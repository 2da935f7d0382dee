"""Batches of small instances, beside their floor and one Numba loop round an unchecked kernel."""

from functools import partial
from statistics import geometric_mean

import numba
import numpy as np
import peers
from timing import Target, figure, markdown_table, medians, targets_table

from gridfast import assemble, fill_triangle, generate, snake_cut

CELLS, SIDES = 10**6, (4, 5, 7, 8, 11, 16, 17, 23, 32, 41, 50)
DISTINCT = 4096  # instances, which is more than a branch predictor learns
# The kernel, its inputs, its peer, and the target over the floor.
JOBS = {
    "fill": (fill_triangle, generate.diagonal, peers.numba_fill, 2),
    "cut": (snake_cut, generate.weights, peers.numba_cut, 1.5),
    "assemble": (assemble, generate.links, peers.numba_assemble, 3),
}


def looped(kernel):
    @numba.njit
    def loop(batch, out):
        for item in range(len(batch)):
            kernel(batch[item], out[item])

    return loop


def floor(batch, out):
    """One pass over the input, and one fill of the output."""
    np.bitwise_or.reduce(batch, axis=None)
    out.fill(1)


def race(job, side, loop):
    kernel, make, *_ = JOBS[job]
    count = CELLS // side**2
    some = np.stack([make(side, rng=seed) for seed in range(min(count, DISTINCT))])
    batch = some[np.random.default_rng(side).permutation(count) % len(some)]
    answer = kernel(batch)
    loop(batch, out := np.empty_like(answer))
    assert job == "cut" or np.array_equal(out, answer)  # the peer may leave a part empty
    calls = {"ours": partial(kernel, batch, out=out), "floor": partial(floor, batch, out)}
    return medians(calls | {"Numba": partial(loop, batch, out)})


def report():
    rows, targets, leads = [], [], []
    for job, (*_, peer, most) in JOBS.items():
        loop = looped(peer)
        times = [race(job, side, loop) for side in SIDES]
        over = [each["ours"] / each["floor"] for each in times]
        leads += (lead := [each["Numba"] / each["ours"] for each in times])
        rows.append([f"{job}, over the floor", *map(figure, over)])
        rows.append(["times Numba's speed", *map(figure, lead)])
        targets.append(
            Target(f"{job} over the floor, from side 5", geometric_mean(over[1:]), at_most=most)
        )
    print(targets_table(*targets, Target("the least lead over Numba", min(leads), 2.5)))
    return markdown_table(["side", *map(str, SIDES)], rows)
