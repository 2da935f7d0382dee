"""Independent answers, from SciPy and from the definitions."""

import numpy as np
from scipy import ndimage

STEPS = [(-1, 0), (1, 0), (0, -1), (0, 1)]


def pieces_of(labels):
    """The number of connected pieces of each label above 0."""
    return {int(v): ndimage.label(labels == v)[1] for v in np.unique(labels) if v > 0}


def links_of(picture, base=1):
    """The neighbour table of a picture of ids, with -1 in its holes."""
    rows, cols = picture.shape
    table = np.full((np.count_nonzero(picture >= 0), 4), -1, np.int32)
    for (r, c), piece in np.ndenumerate(picture):
        for side, (y, x) in enumerate([(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)]):
            if piece >= 0 and 0 <= y < rows and 0 <= x < cols:
                table[piece - base, side] = picture[y, x]
    return table


def shuffled_picture(rows, cols, seed, base=1):
    return np.random.default_rng(seed).permutation(rows * cols).reshape(rows, cols) + base


def plain_placement(links, ids):
    """(row, col, group) for each piece, or None if the links contradict themselves."""
    near = {piece: [] for piece in ids}
    for piece, row in zip(ids, links, strict=True):
        for (down, right), other in zip(STEPS, row, strict=True):
            if other != -1:
                if other not in near:
                    return None
                near[piece].append((other, down, right))
                near[other].append((piece, -down, -right))
    placed = {}
    for group, first in enumerate((piece for piece in ids if piece not in placed), 1):
        cells, stack = {first: (0, 0)}, [first]
        while stack:
            row, col = cells[piece := stack.pop()]
            for other, down, right in near[piece]:
                if other not in cells:
                    stack.append(other)
                if cells.setdefault(other, (row + down, col + right)) != (row + down, col + right):
                    return None
        if len(set(cells.values())) < len(cells):
            return None
        top, left = map(min, zip(*cells.values(), strict=True))
        placed |= {piece: (r - top, c - left, group) for piece, (r, c) in cells.items()}
    return [placed[piece] for piece in ids]
