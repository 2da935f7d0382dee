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
    diagonals = np.tile(stacked(generate.diagonal, 10, 5000), (20, 1))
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
        ("100,000 fills of 10 x 10, 2 workers", "1 worker"): with_workers(
            fill_triangle, diagonals, fill_triangle(diagonals)
        ),
        ("one fill of 10^7 cells, 2 workers", "1 worker"): with_workers(
            fill_triangle, diagonal, board
        ),
    }
    rows, targets = [], []
    for (work, rival), calls in pairs.items():
        ours, theirs = medians(dict(enumerate(calls)), rounds=21).values()
        rows.append([work, figure(ours * 1e6), rival, figure(theirs * 1e6)])
        if rival == "1 worker":
            targets.append(Target(f"{work}: time over 1 worker's", ours / theirs, at_most=1))
    print(targets_table(*targets))
    return markdown_table(["work", "µs", "beside", "µs"], rows)
