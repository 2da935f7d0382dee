"""Small calls, batches and workers."""

import numpy as np
from timing import Target, figure, markdown_table, medians, targets_table

from gridfast import assemble, fill_triangle, generate, snake_cut


def stacked(make, size, count):
    return np.stack([make(size, rng=seed) for seed in range(count)])


def report():
    small = generate.weights(50, rng=0)
    grids, tables = stacked(generate.weights, 8, 10_000), stacked(generate.links, 100, 1000)
    diagonal, links = generate.diagonal(4472, rng=0), generate.links(1000, rng=0)
    board, picture, pictures = fill_triangle(diagonal), assemble(links), assemble(tables)
    assert np.array_equal(snake_cut(grids), [snake_cut(grid) for grid in grids])
    assert np.array_equal(assemble(tables, workers=2), pictures)

    def with_workers(kernel, array, out):
        return lambda: kernel(array, out=out, workers=2), lambda: kernel(array, out=out)

    pairs = {
        ("`snake_cut` on 50 x 50", "`grid.sum()`"): (lambda: snake_cut(small), small.sum),
        ("a batch of 10,000 cuts of 8 x 8", "a loop of calls"): (
            lambda: snake_cut(grids),
            lambda: [snake_cut(grid) for grid in grids],
        ),
        ("1,000 jigsaws of 100 x 100, 2 workers", "1 worker"): with_workers(
            assemble, tables, pictures
        ),
        ("one jigsaw of 10^6 pieces, 2 workers", "1 worker"): with_workers(
            assemble, links, picture
        ),
        ("one fill of 10^7 cells, 2 workers", "1 worker"): with_workers(
            fill_triangle, diagonal, board
        ),
    }
    rows, ratios = [], []
    for (work, rival), calls in pairs.items():
        ours, theirs = medians(dict(enumerate(calls)), rounds=21).values()
        rows.append([work, figure(ours * 1e6), rival, figure(theirs * 1e6)])
        ratios.append(theirs / ours)
    targets = targets_table(
        Target("a small cut: faster than `grid.sum()`", ratios[0], 1),
        Target("a batch: faster than a loop", ratios[1], 5),
        Target("a batch on 2 workers: faster than on 1", ratios[2], 1.5),
    )
    print(targets)
    return markdown_table(["work", "µs", "beside", "µs"], rows)
