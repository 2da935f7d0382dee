"""Rasters for the partition and grow benchmarks, made here or taken from benchmark packages."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import ndimage

from gridfast._core.types import Array, Mask

Raster = tuple[Array, Mask | None]


def largest_piece(mask: Mask) -> Mask:
    pieces, _ = ndimage.label(mask)
    return pieces == np.bincount(pieces[mask]).argmax()


def gaussians(side: int = 1000) -> Array:
    """A skewed population: twelve bells of very different heights on a floor of 1."""
    rng = np.random.default_rng(1)
    axis = np.linspace(0, 1, side)
    total = np.ones((side, side))
    for row, col, width, height in rng.random((12, 4)):
        bells = [np.exp(-(((axis - at) / (0.02 + 0.1 * width)) ** 2) / 2) for at in (row, col)]
        total += 10 ** (1 + 2 * height) * np.outer(*bells)
    return total.astype(np.int32)


def cities(side: int = 1000) -> Array:
    return (np.random.default_rng(2).random((side, side)) < 0.01).astype(np.int32)


def elevation() -> Array:
    from matplotlib import cbook

    heights = cbook.get_sample_data("jacksboro_fault_dem.npz")["elevation"]
    return ndimage.zoom(heights.astype(np.int32), 2.7, order=1)


def horse(scale: float = 4.8) -> Mask:
    from skimage import data

    return largest_piece(ndimage.zoom((~data.horse()).astype(float), scale, order=1) > 0.5)


@cache
def water(step: int = 25) -> Mask:
    from global_land_mask import globe

    latitude, longitude = np.arange(0, 21600, step) / 120, np.arange(0, 43200, step) / 120
    return globe.is_ocean(90 - latitude[:, None], longitude[None, :] - 180)


def ocean(step: int = 25) -> Mask:
    return largest_piece(water(step))


def maze(rooms: int = 60, width: int = 15, wall: int = 3) -> Mask:
    """A maze with no loops, dug depth first."""
    rng = np.random.default_rng(3)
    dug = np.zeros((2 * rooms + 1, 2 * rooms + 1), bool)
    dug[1, 1] = True
    trail = [(1, 1)]
    while trail:
        row, col = trail[-1]
        ahead = [(row - 2, col), (row + 2, col), (row, col - 2), (row, col + 2)]
        ahead = [at for at in ahead if min(at) > 0 and max(at) < 2 * rooms and not dug[at]]
        if ahead:
            trail.append(ahead[rng.integers(len(ahead))])
            dug[trail[-1]] = dug[(row + trail[-1][0]) // 2, (col + trail[-1][1]) // 2] = True
        else:
            trail.pop()
    widths = np.resize([wall, width], len(dug))
    return dug.repeat(widths, 0).repeat(widths, 1)


def _polar(side: int) -> tuple[Array, Array]:
    rows, cols = np.indices((side, side)) - side / 2
    return np.hypot(rows, cols), np.arctan2(rows, cols) / (2 * np.pi)


def spiral(side: int = 1300, pitch: int = 40) -> Mask:
    radius, turn = _polar(side)
    return largest_piece(((radius / pitch - turn) % 1 < 0.75) & (radius < side / 2))


def ring(side: int = 1500) -> Mask:
    radius, _ = _polar(side)
    return (side / 3 < radius) & (radius < side / 2)


def comb(side: int = 1100, pitch: int = 37) -> Mask:
    rows, cols = np.indices((side, side))
    return (rows < side // 4) | (cols % pitch < 0.75 * pitch)


def sponge(side: int = 1200) -> Mask:
    """Smoothed noise above a level: many holes and thin corridors."""
    noise = ndimage.gaussian_filter(np.random.default_rng(4).normal(size=(side, side)), 8)
    return largest_piece(noise > np.quantile(noise, 0.3))


def small(side: int) -> list[Raster]:
    """Equal, random and skewed weights, and a coast."""
    rng = np.random.default_rng(side)
    noise = ndimage.gaussian_filter(rng.normal(size=(side, side)), side / 16)
    ones, land = np.ones((side, side), np.int32), largest_piece(noise > np.quantile(noise, 0.3))
    random = rng.integers(1, 100, (side, side))
    return [(ones, None), (random, None), (gaussians(side), None), (ones, land)]


def _evenly(make: Callable[[], Mask]) -> Callable[[], Raster]:
    def raster() -> Raster:
        mask = make()
        return np.ones(mask.shape, np.int32), mask

    return raster


RECTANGLES: dict[str, Callable[[], Raster]] = {
    "uniform": lambda: (np.ones((1000, 1000), np.int32), None),
    "gaussians": lambda: (gaussians(), None),
    "cities": lambda: (cities(), None),
    "elevation": lambda: (elevation(), None),
}
MASKS = {"horse": _evenly(horse), "ocean": _evenly(ocean)}
AWKWARD: dict[str, Callable[[], Raster]] = {
    **{make.__name__: _evenly(make) for make in (maze, spiral, ring, comb, sponge)},
    "deserts": lambda: (np.where(gaussians() > 20, gaussians(), 0), None),
}


def random_seeds(mask: Mask, count: int, rng: np.random.Generator) -> Array:
    cells = rng.choice(np.flatnonzero(mask), count, replace=False)
    return np.column_stack(np.unravel_index(cells, mask.shape))


def clustered_seeds(mask: Mask, count: int, rng: np.random.Generator) -> Array:
    """Seeds on one cell in nine of a small square, ten cells or more from the edge."""
    side = int(3 * np.sqrt(count)) + 1
    corner = rng.integers(10, np.subtract(mask.shape, side + 10))
    return random_seeds(np.ones((side, side), bool), count, rng) + corner


def planted_sizes(mask: Mask, seeds: Array, cover: float, rng: np.random.Generator) -> Array:
    """Sizes that can be met: those of a flood over random terrain, with random head starts."""
    from skimage.segmentation import watershed

    width = np.sqrt(mask.sum() / len(seeds))
    markers = np.zeros(mask.shape, np.int32)
    markers[tuple(seeds.T)] = np.arange(1, len(seeds) + 1)
    hills = ndimage.gaussian_filter(rng.normal(size=mask.shape), width / 4)
    heights = ndimage.distance_transform_edt(markers == 0) / width
    heights += 0.3 * hills / hills.std() + 0.2 * rng.random(mask.shape)
    flooded = mask & (heights <= np.quantile(heights[mask], cover)) | (markers > 0)
    return np.bincount(watershed(heights, markers, mask=flooded).ravel())[1:]


def floor_plan(side: int, rng: np.random.Generator, door: int = 9) -> Mask:
    """Rooms of 30 to 70 cells a side, split off by walls that have one door each."""
    floor, doors = np.ones((side, side), bool), np.zeros((side, side), bool)
    rooms = [(floor, doors)]
    while rooms:
        room, openings = rooms.pop()
        if room.shape[0] < room.shape[1]:
            room, openings = room.T, openings.T
        if len(room) > 70:
            wall, start = rng.integers([30, 0], [len(room) - 30, room.shape[1] - door])
            room[wall], openings[wall - 1 : wall + 2, start : start + door] = False, True
            rooms += [(room[:wall], openings[:wall]), (room[wall + 1 :], openings[wall + 1 :])]
    return largest_piece(floor | doors)


def town(side: int, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Seeds that crowd round the middle of a square, with sizes that slices of a pie would meet."""
    radius, turn = _polar(side)
    slices = np.empty((side, side), int)
    slices.flat[turn.argsort(axis=None)] = np.arange(side * side) * count // (side * side)
    seeds, sizes = [], []
    for number in range(count):
        cells = np.argwhere(largest_piece(slices == number))
        seeds.append(cells[abs(radius[tuple(cells.T)] - rng.rayleigh(side / 10)).argmin()])
        sizes.append(len(cells))
    return np.array(seeds), np.array(sizes)


def hills(shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    """A smooth cost, of which two thirds lie between 0.5 and 2."""
    field = ndimage.gaussian_filter(rng.normal(size=shape), max(shape) / 25)
    return np.exp(0.7 * field / field.std())
