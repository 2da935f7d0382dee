"""Figures for the shapes of regions, worked out with SciPy."""

import numpy as np
from scipy import ndimage, optimize, sparse, special
from scipy.sparse import csgraph

from gridfast._core.types import Array, Grid

_SAMPLES = 3000


def spread(labels: Grid) -> float:
    """The median region's moment of inertia over a disc's. A square has 1.05."""
    owners = labels[labels > 0] - 1
    cells = np.bincount(owners)
    variances = [
        ndimage.variance(axis, owners, np.arange(len(cells))) + 1 / 12 for axis in labels.nonzero()
    ]
    return float(np.median(2 * np.pi * sum(variances) / cells))


def strands(labels: Grid) -> float:
    """The share of cells in no 3 x 3 block of their region, less the mask's own share."""

    def thick(grid: Array) -> int:
        is_plain = ndimage.morphological_gradient(grid, 3, mode="nearest") == 0
        return np.count_nonzero(ndimage.maximum_filter(is_plain & (grid > 0), 3))

    return (thick(np.sign(labels)) - thick(labels)) / np.count_nonzero(labels)


def _walks(labels: Array, seeds: Array, cost: Array, **options: bool) -> Array:
    """From the seeds to each labelled cell, by eight steps that stay in a region."""
    padded, slowness = np.pad(labels, 1).ravel(), np.pad(cost, 1).ravel()
    cells, width = np.flatnonzero(padded), labels.shape[1] + 2
    number, own, edges = np.cumsum(padded > 0) - 1, padded[cells], []
    for down, across in (0, 1), (1, 0), (1, 1), (1, -1):
        ends = cells + down * width + across
        has_corner = (padded[cells + down * width] == own) | (padded[cells + across] == own)
        lengths = np.hypot(down, across) * (slowness[cells] + slowness[ends]) / 2
        edges.append(
            np.array([lengths, number[cells], number[ends]])[:, has_corner & (padded[ends] == own)]
        )
    lengths, *ends = np.concatenate(edges, axis=1)
    graph = sparse.csr_array((lengths, np.array(ends, np.int32)), (len(cells),) * 2)
    return csgraph.dijkstra(graph, False, number[(seeds + 1) @ [width, 1]], **options)


def detour(labels: Grid, seeds: Array, cost: Array | None = None) -> float:
    """The mean walk from a region's seed, over a lower bound for any regions of these sizes.

    Any prices give such a bound, by the duality of the transport problem.
    """
    cost = np.ones(labels.shape) if cost is None else cost
    walk = _walks(labels, seeds, cost, min_only=True).mean()
    distances = _walks(np.sign(labels), seeds, cost).T
    shares, prices = np.bincount(labels.ravel())[1:] / len(distances), np.zeros(len(seeds))
    sample = np.random.default_rng(0).choice(distances, _SAMPLES)

    def smooth_loss(prices: Array, blur: float) -> tuple[float, Array]:
        bids = (prices - sample) / blur
        loss = blur * special.logsumexp(bids, axis=1).mean() - prices @ shares
        return loss, special.softmax(bids, axis=1).mean(axis=0) - shares

    for blur in walk / 5, walk / 25, walk / 125:
        prices = optimize.minimize(smooth_loss, prices, (blur,), "L-BFGS-B", jac=True).x
    return float(walk / ((distances - prices).min(axis=1).mean() + prices @ shares))
