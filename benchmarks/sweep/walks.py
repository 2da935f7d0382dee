"""How far cells are from seeds on foot, and how near they could be."""

import itertools

import numpy as np
from scipy import optimize, sparse, special
from scipy.sparse import csgraph

from .figures import FACES, Links

_SAMPLES = 6000


def _steps(labels: np.ndarray, links: Links, cost: np.ndarray | None) -> sparse.csr_array:
    """Steps within a region, between labelled cells. A diagonal needs a way round its corner."""
    shape, flat = labels.shape, labels.ravel()
    cells = np.flatnonzero(flat)
    nodes = np.full(shape, -1, np.int32)
    nodes.flat[cells] = np.arange(len(cells))
    padded = np.pad(nodes, 1, constant_values=-1)
    if links.wrap:
        padded[..., 0], padded[..., -1] = padded[..., -2], padded[..., 1]
    places = np.flatnonzero(np.pad(labels, 1))
    strides = [stride // padded.itemsize for stride in padded.strides]
    owners = np.append(flat[cells], np.int64(0))

    def beside(step: int) -> np.ndarray:
        there = padded.ravel()[places + step]
        return np.where(owners[there] == owners[:-1], there, -1)

    straight = {step: beside(step) for stride in strides for step in (stride, -stride)}
    ends = [(1.0, straight[stride]) for stride in strides]
    for first, second in itertools.combinations(strides, 2):
        for turn in second, -second:
            has_corner = (straight[first] >= 0) | (straight[turn] >= 0)
            ends.append((np.sqrt(2), np.where(has_corner, beside(first + turn), -1)))
    edges = []
    for length, there in ends:
        (here,) = np.nonzero(there >= 0)
        edges.append((np.full(len(here), length), here, there[here]))
    if links.bridges is not None and len(links.bridges):
        pairs = np.unique(np.sort(Links(bridges=links.bridges).pairs(shape), axis=0), axis=1)
        pairs = pairs[:, (flat[pairs[0]] == flat[pairs[1]]) & (flat[pairs[0]] > 0)]
        gaps = abs(np.diff(np.unravel_index(pairs, shape), axis=1))[:, 0]
        if links.wrap:
            gaps[-1] = np.minimum(gaps[-1], shape[-1] - gaps[-1])
        edges.append((np.linalg.norm(gaps, axis=0), *nodes.ravel()[pairs]))
    lengths, here, there = map(np.concatenate, zip(*edges, strict=True))
    if cost is not None:
        slowness = cost.ravel()[cells]
        lengths *= (slowness[here] + slowness[there]) / 2
    ends = here.astype(np.int32), there.astype(np.int32)  # as older SciPy's graphs need
    return sparse.csr_array((lengths, ends), (len(cells),) * 2)


def distances(
    labels: np.ndarray,
    seeds: np.ndarray,
    links: Links = FACES,
    cost: np.ndarray | None = None,
    *,
    each: bool = False,
) -> np.ndarray:
    """For each labelled cell, the walk within its region from the nearest seed, or from `each`."""
    at = np.ravel_multi_index(tuple(np.transpose(seeds)), labels.shape)
    starts = np.searchsorted(np.flatnonzero(labels), at)
    return csgraph.dijkstra(_steps(labels, links, cost), False, starts, min_only=not each)


def nearest_walk(walks: np.ndarray, weights: np.ndarray, wanted: float) -> float:
    """The mean walk of the nearest cells that weigh `wanted` together."""
    order = np.argsort(walks)
    order = order[: np.searchsorted(weights[order].cumsum(), wanted) + 1]
    return float(np.average(walks[order], weights=weights[order]))


def least_walk(
    walks: np.ndarray, weights: np.ndarray, shares: np.ndarray, tolerance: float = 0
) -> float:
    """A lower bound on the mean walk of any regions within `tolerance` of their shares.

    `walks` has a row for each seed. By the duality of the transport problem, any price for each
    seed gives a bound. Good prices are found on a sample, with the minimum smoothed less and less.
    """
    mass, count = weights / weights.sum(), len(shares)
    sample = walks[:, np.searchsorted(mass.cumsum(), (np.arange(_SAMPLES) + 0.5) / _SAMPLES)]
    scale = sample.min(axis=0).mean()
    sample = sample / scale
    # A price is a rise less a fall, which pay for the least and the most that a region may hold.
    limits = np.append(shares * (1 - tolerance), -shares * (1 + tolerance))

    def loss(both: np.ndarray, blur: float) -> tuple[float, np.ndarray]:
        bids = ((both[:count] - both[count:])[:, None] - sample) / blur
        best = special.logsumexp(bids, axis=0)
        held = np.exp(bids - best).mean(axis=1)
        return blur * best.mean() - both @ limits, np.append(held, -held) - limits

    both, bounds = np.zeros(2 * count), optimize.Bounds(0, np.inf)
    for blur in 0.2, 0.04, 0.008:
        both = optimize.minimize(loss, both, (blur,), "L-BFGS-B", True, bounds=bounds).x
    prices = scale * (both[:count] - both[count:])
    return float(mass @ (walks - prices[:, None]).min(axis=0) + scale * both @ limits)
