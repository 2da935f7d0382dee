"""Figures of a label grid, worked out without gridfast. Label 0 is outside."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse import csgraph

TENDRIL_LENGTH = 12
BRICK_LENGTH = 6


class Links(NamedTuple):
    """How cells touch, apart from their faces inside the grid."""

    wrap: bool = False  # of the last axis
    bridges: np.ndarray | None = None

    def pairs(self, shape: tuple[int, ...]) -> np.ndarray:
        """Two rows of flat indices: the cells across the seam, and the ends of the bridges."""
        found = [np.empty((2, 0), np.intp)]
        if self.wrap and shape[-1] > 2:
            firsts = np.arange(0, np.prod(shape), shape[-1])
            found.append([firsts, firsts + shape[-1] - 1])
        if self.bridges is not None and len(self.bridges):
            found.append(np.ravel_multi_index(tuple(np.transpose(self.bridges)), shape))
        return np.concatenate(found, axis=1)


FACES = Links()


def _faces(ndim: int) -> list[tuple[tuple[slice, ...], ...]]:
    """For each axis, the slices of the cells before and after a face."""
    sides = slice(None, -1), slice(1, None)
    return [tuple((slice(None),) * axis + (side,) for side in sides) for axis in range(ndim)]


def _is_cut(here: np.ndarray, there: np.ndarray) -> np.ndarray:
    return (here != there) & (here > 0) & (there > 0)


def _components(count: int, pairs: np.ndarray) -> np.ndarray:
    graph = sparse.coo_array((np.ones(pairs.shape[1], bool), tuple(pairs)), (count, count))
    return csgraph.connected_components(graph, directed=False)[1]


def cut_pairs(labels: np.ndarray, links: Links = FACES) -> np.ndarray:
    """Two rows of flat indices: the cells that touch and lie in different regions."""
    cells, linked = np.arange(labels.size).reshape(labels.shape), links.pairs(labels.shape)
    found = [linked[:, _is_cut(*labels.ravel()[linked])]]
    for before, after in _faces(labels.ndim):
        cut = _is_cut(labels[before], labels[after])
        found.append([cells[before][cut], cells[after][cut]])
    return np.concatenate(found, axis=1)


def boundary(labels: np.ndarray, links: Links = FACES) -> int:
    return cut_pairs(labels, links).shape[1]


def worst_halo(labels: np.ndarray, links: Links = FACES) -> int:
    """The most cells of other regions that any one region touches."""
    pairs = cut_pairs(labels, links)
    readers = labels.ravel()[pairs.ravel()].astype(np.int64)
    reads = np.unique(readers * labels.size + pairs[::-1].ravel())
    return int(np.bincount(reads // labels.size).max(initial=0))


def pieces(labels: np.ndarray, links: Links = FACES) -> np.ndarray:
    """A grid that numbers the connected pieces of equal label. It joins runs along the rows."""
    starts = np.ones(labels.shape, bool)
    starts[..., 1:] = labels[..., 1:] != labels[..., :-1]
    runs, linked = starts.cumsum().reshape(labels.shape) - 1, links.pairs(labels.shape)
    joined = [runs.ravel()[linked[:, np.equal(*labels.ravel()[linked])]]]
    for before, after in _faces(labels.ndim)[:-1]:
        meet = (labels[before] == labels[after]) & (starts[before] | starts[after])
        joined.append([runs[before][meet], runs[after][meet]])
    return _components(runs.flat[-1] + 1, np.concatenate(joined, axis=1))[runs]


def broken_regions(labels: np.ndarray, links: Links = FACES, *, islets: bool = False) -> int:
    """How many regions are in several pieces. With `islets`, whole islands do not count."""
    piece = pieces(labels, links).ravel()
    member = np.zeros(piece.max() + 1, np.intp)
    member[piece] = np.arange(labels.size)
    if islets:
        island = pieces(labels > 0, links).ravel()[member]
        member = member[np.bincount(island)[island] > 1]
    return int(np.count_nonzero(np.bincount(labels.ravel()[member])[1:] > 1))


def _in_a_block(labels: np.ndarray) -> np.ndarray:
    """The cells that lie in a 3 x 3 block of their own region."""
    padded = np.pad(labels, 1)
    middle = padded[:, 1:-1]
    level = (padded[:, :-2] == middle) & (padded[:, 2:] == middle) & (middle > 0)
    centres = level[:-2] & level[1:-1] & level[2:]
    centres &= (middle[:-2] == labels) & (middle[2:] == labels)
    return ndimage.maximum_filter(centres, 3, mode="constant")


def tendrils(labels: np.ndarray) -> int:
    """How many long stretches of a region are under 3 cells wide, where the mask is wider."""
    padded = np.pad(labels * (_in_a_block(labels > 0) & ~_in_a_block(labels)), 1)
    cells, width, flat = np.flatnonzero(padded), padded.shape[1], padded.ravel()
    if not len(cells):
        return 0
    joined = []
    for step in 1, width - 1, width, width + 1:
        (same,) = np.nonzero(flat[cells] == flat[cells + step])
        joined.append([same, np.searchsorted(cells, cells[same] + step)])
    stretches = np.zeros(padded.shape, np.int32)
    stretches.flat[cells] = _components(len(cells), np.concatenate(joined, axis=1)) + 1
    boxes = ndimage.find_objects(stretches)
    return sum(max(s.stop - s.start for s in box) >= TENDRIL_LENGTH for box in boxes)


def brickwork(labels: np.ndarray) -> float:
    """The share of the boundary that lies in long straight runs along an axis."""
    lengths = []
    for grid in labels, labels.T:
        cut = np.pad(_is_cut(grid[:-1], grid[1:]), ((0, 0), (1, 1))).ravel()
        turns = np.flatnonzero(cut[1:] != cut[:-1])
        lengths.append(turns[1::2] - turns[::2])
    runs = np.concatenate(lengths)
    return float(runs[runs >= BRICK_LENGTH].sum() / max(runs.sum(), 1))


def spread(labels: np.ndarray) -> float:
    """The median region's moment of inertia over a disc's. A hexagon has 1.01, a square 1.05."""
    where = labels.nonzero()
    owners = labels[where] - 1
    cells, moments = np.bincount(owners), 0
    for along in where:
        offsets = along - (np.bincount(owners, along) / cells)[owners]
        moments += np.bincount(owners, offsets**2 + 1 / 12)
    return float(np.median(2 * np.pi * moments / cells**2))


def moved(before: np.ndarray, after: np.ndarray, weights: np.ndarray) -> float:
    """The share of the weight that has changed region."""
    return float(weights[(before != after) & (after > 0)].sum() / weights[after > 0].sum())
