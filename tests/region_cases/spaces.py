"""Draws of shapes, masks, seams and bridges."""

import numpy as np
from region_checks import comb, largest_piece, random_mask, serpent
from scipy import ndimage

from region_cases.drawing import OMITTED, pick

MEDIUM_SHARE = 0.06  # these reach the coarser levels, and take most of the time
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
    flags = tuple((rng.random(draft.inside.ndim) < 0.6).tolist())
    return pick(rng, OMITTED, OMITTED, False, True, flags, flags)


def draw_bridges(rng, draft):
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
