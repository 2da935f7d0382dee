"""Independent checks and small masks for the tests of partition and grow."""

import itertools

import numpy as np
from scipy import ndimage


def is_connected(cells, wrap=False):
    pieces, count = ndimage.label(cells)
    if wrap:
        for west, east in zip(pieces[:, 0], pieces[:, -1], strict=True):
            if west and east and west != east:
                pieces[pieces == east] = west
                count -= 1
    return count == 1


def assert_connected_regions(labels, count, wrap=False):
    assert labels.dtype == np.int32
    assert labels.flags.c_contiguous
    assert labels.min() >= 0
    boxes = ndimage.find_objects(labels)
    assert len(boxes) == count
    for label, box in enumerate(boxes, 1):
        assert box is not None, f"region {label} is empty"
        cells = (labels[box[0]] if wrap else labels[box]) == label
        assert is_connected(cells, wrap), f"region {label} is in pieces"


def boundary(labels):
    pairs = (labels[1:], labels[:-1]), (labels[:, 1:], labels[:, :-1])
    return sum(np.count_nonzero((a != b) & (a > 0) & (b > 0)) for a, b in pairs)


def is_balanced(labels, weights, parts, tolerance=0.01):
    shares = np.ones(parts) if np.ndim(parts) == 0 else np.array(parts, float)
    held = np.asarray(weights, float)[labels > 0]
    held = held / 2.0 ** np.frexp(held.max())[1] if held.any() else held + 1
    loads = np.bincount(labels[labels > 0], held)[1:]
    targets = held.sum() * shares / shares.sum()
    allowed = np.maximum(tolerance * targets, held.max())
    return bool((abs(loads - targets) <= allowed * (1 + 1e-9)).all())


def connected_labellings(mask, count):
    """Every way to divide a tiny mask into connected regions, up to the order of their labels."""
    for rest in itertools.product(range(1, count + 1), repeat=int(mask.sum()) - 1):
        if list(dict.fromkeys((1, *rest))) == list(range(1, count + 1)):
            labels = np.zeros(mask.shape, np.int32)
            labels[mask] = (1, *rest)
            if all(is_connected(labels == label) for label in range(1, count + 1)):
                yield labels


def largest_piece(mask):
    pieces, _ = ndimage.label(mask)
    return pieces == np.bincount(pieces[mask]).argmax()


def random_mask(rng, shape, density):
    mask = rng.random(shape) < density
    mask.flat[rng.integers(mask.size)] = True
    return mask


def coast(rng, shape, smoothness=3):
    noise = ndimage.gaussian_filter(rng.normal(size=shape), smoothness)
    return largest_piece(noise > np.quantile(noise, 0.3))


def plus(arm):
    mask = np.zeros((2 * arm + 1, 2 * arm + 1), bool)
    mask[arm] = mask[:, arm] = True
    return mask
