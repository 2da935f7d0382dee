"""The benchmarks' masks and weights at drawn sizes, and the few inputs that only the sweep has."""

from typing import NamedTuple

import numpy as np
import region_inputs as inputs
import space_inputs
from rebalance import drift, italy
from scipy import ndimage, spatial

from .cache import made
from .cases import Draw


class Ground(NamedTuple):
    name: str
    weights: np.ndarray
    mask: np.ndarray
    bridges: np.ndarray | None = None


def evenly(name: str, mask: np.ndarray) -> Ground:
    return Ground(name, np.ones(mask.shape, np.int32), mask)


def uniform(draw: Draw, most: int = 1_000_000, ndim: int = 2) -> Ground:
    return evenly("uniform", np.ones(draw.shape(most // 12, most, ndim), bool))


def weighted(draw: Draw, most: int = 1_000_000) -> Ground:
    shape = draw.shape(most // 12, most)
    makers = {
        "gaussians": lambda: inputs.gaussians(max(shape)),
        "deserts": lambda: (bells := inputs.gaussians(max(shape))) * (bells > 20),
        "cities": lambda: inputs.cities(max(shape)),
        "elevation": lambda: made(inputs.elevation),
        "noise": lambda: draw.rng.lognormal(0, 1, shape),
        "hills": lambda: drift(shape, 0.7, draw.rng),
    }
    name = draw.in_turn(list(makers))
    weights = np.ascontiguousarray(makers[name]()[: shape[0], : shape[1]])
    return Ground(name, weights, np.ones(weights.shape, bool))


def water(draw: Draw, most: int) -> np.ndarray:
    """All the world's, with the north in row 0."""
    fine = made(inputs.water, 10)
    step = int(np.ceil(np.sqrt(fine.size / draw.whole(most / 5, most))))
    return np.ascontiguousarray(fine[::step, ::step])


def ocean(draw: Draw, most: int = 1_000_000) -> Ground:
    return evenly("ocean", inputs.largest_piece(water(draw, most)))


def masked(
    draw: Draw, most: int = 1_000_000, names: tuple[str, ...] = ("ocean", "land", "horse")
) -> Ground:
    side = round(np.sqrt(draw.whole(most / 5, most)))
    makers = {
        "ocean": lambda: ocean(draw, most).mask,
        "land": lambda: cropped(inputs.largest_piece(~water(draw, 3 * most))),
        "horse": lambda: inputs.horse(side / 362),
        "floor plan": lambda: inputs.floor_plan(side, draw.rng),
        "maze": lambda: inputs.maze(side // 18),
        **{
            make.__name__: lambda make=make: make(side)
            for make in (inputs.spiral, inputs.ring, inputs.comb, inputs.sponge)
        },
    }
    name = draw.in_turn(names)
    return evenly(name, makers[name]())


def cropped(mask: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(mask[ndimage.find_objects(mask.view(np.uint8))[0]])


def country(
    draw: Draw, cells: tuple[int, ...] = (300_000, 900_000), codes: str = "IT IT ID JP"
) -> Ground:
    code = draw.in_turn(codes.split())
    return Ground(code, *made(space_inputs.country, code, draw.pick(*cells)))


def bridged(draw: Draw, ground: Ground) -> Ground:
    return ground._replace(bridges=draw.make("find_bridges", mask=ground.mask))


def mainland(draw: Draw) -> Ground:
    return Ground("Italy's mainland", *made(italy, draw.pick(500, 800)))


def with_cities(draw: Draw, ground: Ground) -> Ground:
    """Adds a few single cells, the heaviest with up to a twentieth of the weight, by Zipf's law."""
    count, weights = draw.whole(3, 100), ground.weights * ground.mask.astype(float)
    cells = tuple(sites(draw, ground, count).T)
    weights[cells] += weights.sum() * draw.real(0.003, 0.05) / np.arange(1, count + 1)
    return ground._replace(name=f"{ground.name} with {count} heavy cells", weights=weights)


def with_islands(draw: Draw) -> Ground:
    kind = draw.in_turn(["country", "archipelago", "country", "lakes", "two islands"])
    if kind == "country":
        return country(draw)
    if kind == "archipelago":
        side, seed = draw.whole(300, 800), draw.whole(1, 10**6)
        return evenly(kind, space_inputs.archipelago(side, seed, draw.real(1.2, 5)))
    if kind == "lakes":
        return evenly("ocean and lakes", water(draw, 600_000))
    width, side = draw.whole(200, 500), draw.whole(60, 160)
    mask = np.zeros((200, width + 10 + side), bool)
    mask[:, :width] = mask[:side, -side:] = True
    return evenly(kind, mask)


def volume(draw: Draw, most: int) -> Ground:
    name = draw.in_turn(["box", "porous", "white matter"])
    if name == "box":
        return uniform(draw, most, 3)
    if name == "porous":
        return evenly(name, space_inputs.porous(round(draw.whole(most / 4, most) ** (1 / 3))))
    step = 2 if most > 300_000 else 3
    coarse = made(space_inputs.white_matter)[::step, ::step, ::step]
    return evenly(name, cropped(inputs.largest_piece(coarse)))


def mesh(draw: Draw) -> tuple[Ground, np.ndarray]:
    """Delaunay's mesh in alternate cells of a row, with its edges as bridges; and its points."""
    count = draw.whole(5_000, 40_000)
    points = draw.rng.random((count, 2)) ** draw.real(1, 2)
    starts, others = spatial.Delaunay(points).vertex_neighbor_vertices
    edges = np.column_stack([np.arange(count).repeat(np.diff(starts)), others])
    edges = edges[edges[:, 0] < edges[:, 1]]
    mask = (np.arange(2 * count) % 2 == 0)[None]
    bridges = np.stack([np.zeros_like(edges), 2 * edges], axis=-1)
    return evenly("mesh", mask)._replace(bridges=bridges), points


def fold(mask: np.ndarray) -> np.ndarray:
    """The bridges that fold row 0 onto itself."""
    west = np.arange(1, mask.shape[1] // 2 - 1)
    columns = np.column_stack([west, mask.shape[1] - 1 - west])
    columns = columns[mask[0, columns].all(axis=1)]
    return np.stack([np.zeros_like(columns), columns], axis=-1)


def sites(draw: Draw, ground: Ground, count: int) -> np.ndarray:
    """Cells drawn by their weight."""
    chances = (ground.weights * ground.mask).ravel().astype(float)
    cells = draw.rng.choice(chances.size, count, replace=False, p=chances / chances.sum())
    return np.column_stack(np.unravel_index(cells, ground.mask.shape))


def depots(draw: Draw, ground: Ground) -> np.ndarray:
    """A few seeds: in the largest cities, or drawn by weight."""
    count, people = draw.whole(6, 20), ground.weights * ground.mask
    if draw.pick(False, True):
        return sites(draw, ground, count)
    peaks = np.argwhere((people == ndimage.maximum_filter(people, 9)) & ground.mask)
    return peaks[np.argsort(-people[tuple(peaks.T)], kind="stable")[:count]]
