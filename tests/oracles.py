"""Independent answers, from SciPy and from the definitions."""

import numpy as np
from scipy import ndimage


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
