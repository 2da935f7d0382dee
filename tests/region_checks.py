"""Independent checks and small masks for the tests of partition and grow."""

import itertools
import linecache
import signal

import numpy as np
import pytest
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


def coordinate_bisection(points, weights, parts):
    """A label for each point, by halving across the longest axis. Parts need not be connected."""
    if parts == 1:
        return np.ones(len(points), np.int32)
    order = np.argsort(points[:, np.ptp(points, axis=0).argmax()], kind="stable")
    half, labels = parts // 2, np.empty(len(points), np.int32)
    cut = np.searchsorted(weights[order].cumsum(), weights.sum() * half / parts, "right")
    low, high = np.split(order, [cut])
    labels[low] = coordinate_bisection(points[low], weights[low], half)
    labels[high] = coordinate_bisection(points[high], weights[high], parts - half) + half
    return labels


def connected_labellings(mask, count):
    """Every way to divide a tiny mask into connected regions, up to the order of their labels."""
    known = {}
    for rest in itertools.product(range(1, count + 1), repeat=int(mask.sum()) - 1):
        if list(dict.fromkeys((1, *rest))) == list(range(1, count + 1)):
            labels = np.zeros(mask.shape, np.int32)
            labels[mask] = (1, *rest)
            for cells in (labels == label for label in range(1, count + 1)):
                if cells.tobytes() not in known:
                    known[cells.tobytes()] = is_connected(cells)
                if not known[cells.tobytes()]:
                    break
            else:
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


def drift(shape, rng, size):
    field = ndimage.gaussian_filter(rng.normal(size=shape), max(shape) / 15)
    return np.exp(size * (field - field.mean()) / field.std())


def plus(arm):
    mask = np.zeros((2 * arm + 1, 2 * arm + 1), bool)
    mask[arm] = mask[:, arm] = True
    return mask


def comb(side, tooth, pitch):
    rows, cols = np.indices((side, side))
    return (rows < side // 4) | (cols % pitch < tooth)


def serpent(side, width):
    """One corridor that winds over the whole grid."""
    mask = np.ones((side, side), bool)
    mask[width :: 2 * width + 2, :-width] = False
    mask[2 * width + 1 :: 2 * width + 2, width:] = False
    return mask


def spiral(side, pitch):
    rows, cols = np.indices((side, side)) - side / 2
    radius, turn = np.hypot(rows, cols), np.arctan2(rows, cols) / (2 * np.pi)
    return largest_piece(((radius / pitch - turn) % 1 < 0.7) & (radius < side / 2))


def ring(side, width):
    radius = np.hypot(*(np.indices((side, side)) - side / 2))
    return (side / 2 - width < radius) & (radius < side / 2)


def maze(rng, rooms, width):
    """Each room opens to the north or the west, so there are no loops."""
    dug = np.zeros((2 * rooms, 2 * rooms), bool)
    north = rng.random((rooms, rooms)) < 0.5
    north[:, 0], north[0] = True, False
    dug[1::2, 1::2], dug[::2, 1::2], dug[1::2, ::2] = True, north, ~north
    widths = np.resize([1, width], 2 * rooms)
    return dug.repeat(widths, 0).repeat(widths, 1)


def awkward_masks():
    rng = np.random.default_rng(0)
    return {
        "coast": coast(rng, (150, 200)),
        "comb": comb(150, 5, 8),
        "maze": maze(rng, 25, 5),
        "noise": largest_piece(random_mask(rng, (150, 150), 0.75)),
        "ring": ring(200, 6),
        "serpent": serpent(120, 1),
        "spiral": spiral(160, 10),
    }


def assert_interruptible(call, method):
    """Signal handlers run again and again within one call of a solver's method only if it polls."""
    if not hasattr(signal, "setitimer"):
        pytest.skip("needs an interval timer")
    places = []

    def interrupt(_, frame):
        if f"solver.{method}(" in linecache.getline(frame.f_code.co_filename, frame.f_lineno or 0):
            places.append((frame, frame.f_lasti))
            if places.count(places[-1]) == 3:
                raise KeyboardInterrupt

    before = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
