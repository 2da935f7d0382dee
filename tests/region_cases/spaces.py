"""Draws of shapes, masks, seams, bridges, spaces, units and districts."""

import numpy as np
from label_graphs import delaunay_mesh
from region_checks import comb, largest_piece, random_mask, serpent
from scipy import ndimage

from gridfast import Space
from region_cases.drawing import OMITTED, pick

MEDIUM_SHARE = 0.06  # these reach the coarser levels, and take most of the time
GRAPH_SHARE = 0.2
HUB_BRIDGES = 3, 9, 40, 254, 256, 300  # on both sides of what a byte can count


def draw_shape(rng):
    if rng.random() < MEDIUM_SHARE:
        most = pick(rng, (100, 100), (100, 100), (50, 50), (3, 1500), (20, 20, 20), (2, 60, 60))
        sides = rng.integers(np.floor_divide(most, 3) + 1, most, endpoint=True)
    else:
        most = pick(rng, (1, 8), (1, 40), (2, 9), (4, 4), (8, 8), (8, 8), (20, 20), (20, 20))
        most = pick(rng, most, most, (1, *most), pick(rng, (3, 3, 3), (2, 6, 6), (6, 6, 6)))
        sides = rng.integers(1, most, (2, len(most)), endpoint=True).max(axis=0)
    return tuple(rng.permutation(sides).tolist())


def draw_inside(rng, _):
    shape = draw_shape(rng)
    inside, side = np.ones(shape, bool), max(shape[-2:])
    if rng.random() < GRAPH_SHARE:
        inside = rng.random(inside.size) < pick(rng, 1, 1, 1, 0.9, 0.5)
        return inside if inside.any() else ~inside
    match pick(rng, "full", "full", "full", "noise", "piece", "blobs", "straits", "corridors"):
        case "noise":
            inside = random_mask(rng, shape, pick(rng, 0.2, 0.5, 0.7, 0.9))
        case "piece":
            inside = largest_piece(random_mask(rng, shape, pick(rng, 0.6, 0.75, 0.9)))
        case "blobs":
            noise = ndimage.gaussian_filter(rng.random(shape), pick(rng, 1, 3))
            inside = noise >= np.quantile(noise, pick(rng, 0.2, 0.5))
        case "straits":
            for axis in rng.integers(len(shape), size=rng.integers(1, 4)):
                inside.swapaxes(0, axis)[rng.integers(shape[axis])] = False
        case "corridors":
            width = rng.integers(1, 3)
            plan = comb(side, width, width + 1) if rng.random() < 0.5 else serpent(side, width)
            inside &= plan[: shape[-2], : shape[-1]]
    if not inside.any():
        inside.flat[rng.integers(inside.size)] = True
    return inside


def draw_hiding(rng, _):
    """Which argument says that cells are outside."""
    return pick(rng, "mask", "mask", "mask", "nan", "masked")


def draw_mask(rng, draft):
    inside = draft.inside
    if draft.hiding != "mask" or (inside.all() and rng.random() < 0.5):
        return OMITTED
    masked = np.ma.array(np.ones_like(inside), mask=~inside)
    return pick(rng, inside, inside, inside * 1, inside * np.uint8(255), masked)


def draw_wrap(rng, draft):
    return OMITTED if draft.drawn_space else _wrap(rng, draft)


def draw_bridges(rng, draft):
    return OMITTED if draft.drawn_space else _bridges(rng, draft)


def _wrap(rng, draft):
    flags = tuple((rng.random(draft.inside.ndim) < 0.6).tolist())
    return pick(rng, OMITTED, OMITTED, False, True, flags, flags)


def _bridges(rng, draft):
    """They may repeat, and may join cells that touch already."""
    cells = np.argwhere(draft.inside)
    match pick(rng, "none", "none", "none", "none", "auto", "few", "many", "hubs"):
        case "none":
            return OMITTED
        case "auto":
            return "auto"
        case "few":
            ends = rng.integers(len(cells), size=(rng.integers(5), 2))
        case "many":
            ends = rng.integers(len(cells), size=(min(2 * len(cells), 200), 2))
        case "hubs":
            hubs = rng.integers(len(cells), size=pick(rng, 1, 1, 2, 3))
            count = pick(rng, *HUB_BRIDGES)
            spokes = [np.resize(rng.permutation(len(cells)), count) for _ in hubs]
            ends = np.c_[hubs.repeat(count), np.concatenate(spokes)]
    return cells[rng.permuted(ends[ends[:, 0] != ends[:, 1]], axis=1)]


def draw_space(rng, draft):
    inside = draft.inside
    if inside.ndim == 1:
        return _graph(rng, len(inside))
    if rng.random() < 0.8:
        return OMITTED
    options = {
        "wrap": _wrap(rng, draft),
        "bridges": _bridges(rng, draft),
        "corners": rng.random() < 0.4,
        "spacing": pick(rng, None, 2.5, *rng.lognormal(0, [[1], [1], [9]], (3, inside.ndim))),
    }
    wider = inside | (draft.hiding != "mask" and rng.random(inside.shape) < 0.3)
    return Space.grid(
        wider, **{name: each for name, each in options.items() if each is not OMITTED}
    )


def the_drawn_space(_, draft):
    return draft.drawn_space or OMITTED


def _graph(rng, count):
    points, cells = rng.random((count, pick(rng, 2, 2, 3))), np.arange(count)
    match pick(rng, "mesh", "mesh", "mesh", "tree", "sparse", "chain", "stars", "clique", "lone"):
        case "mesh" if count > 3:
            points, edges = delaunay_mesh(rng, count)
        case "tree" | "mesh":
            edges = np.c_[cells, rng.integers(np.maximum(cells, 1))]
        case "sparse":
            edges = rng.integers(count, size=(int(count * pick(rng, 0.4, 1, 3)), 2))
        case "chain":
            edges = np.c_[cells[1:], cells[:-1]]
        case "stars":
            edges = np.c_[
                cells.repeat(2), rng.integers(min(pick(rng, 1, 3), count), size=2 * count)
            ]
        case "clique":
            edges = np.r_[np.argwhere(np.ones((min(count, 80),) * 2)), np.c_[cells, cells // 2]]
        case "lone":
            edges = np.empty((0, 2), int)
    edges = np.unique(
        np.sort(rng.permutation(count)[edges] if rng.random() < 0.2 else edges), axis=0
    )
    lengths = rng.lognormal(0, pick(rng, 1, 1, 30), len(edges)) * (rng.random(len(edges)) < 0.9)
    points = pick(rng, None, None, points, points, points * 0, points**9 * 1e200)
    return Space.graph(edges, cells=count, lengths=pick(rng, None, lengths), points=points)


def _patches(rng, shape, count):
    """Ids from 1 to `count`, in blocks or scattered."""
    size = int(np.prod(shape))
    side = pick(rng, 1, *[max(round((size / count) ** (1 / len(shape))), 1)] * 3)
    blocks = np.ravel_multi_index(tuple(np.indices(shape) // side), shape)
    return rng.integers(1, count + 1, size)[blocks]


def draw_within(rng, draft):
    if rng.random() < 0.75:
        return OMITTED
    ids = _patches(rng, draft.inside.shape, pick(rng, 1, 2, 2, 3, 5))
    return ids * pick(rng, 1, 1, 1000) * (rng.random(ids.shape) < pick(rng, 1, 1, 1, 0.9))


def draw_units(rng, draft):
    """Seldom does one lie in two districts."""
    if rng.random() < 0.75:
        return OMITTED
    shape = draft.inside.shape
    ids = _patches(rng, shape, max(draft.inside.size // pick(rng, 1, 2, 4, 20), 1))
    ids = pick(rng, ids, ids, ids % 3 + 1)
    if draft.within is not None and rng.random() < 0.95:
        ids += draft.within * draft.inside.size
    return (
        ids
        * (ids % pick(rng, 1, 1, 2, 9) == 0)
        * (rng.random(shape) < pick(rng, 1, 1, 1, 0.5, 0.02))
    )


# The rows that every job starts with, after `_inside` and `_hiding`.
WHERE = {
    "_drawn_space": draw_space,
    "wrap": draw_wrap,
    "bridges": draw_bridges,
    "within": draw_within,
    "units": draw_units,
}
