"""Spaces whose cells have several whole weights."""

from collections.abc import Iterator
from typing import NamedTuple

import mesh_inputs
import numpy as np
import region_inputs
import space_inputs
from scipy import ndimage, sparse, spatial
from scipy.sparse import csgraph

from gridfast import Space
from gridfast._core.types import Array, Mask


class Loaded(NamedTuple):
    space: Space
    weights: dict[str, Array]

    def first(self, count: int) -> "Loaded":
        return self._replace(weights=dict(list(self.weights.items())[:count]))


def ocean(sea: Mask, rng: np.random.Generator) -> Loaded:
    """A model's surface, its 3 to 75 levels, its sea ice, and its plankton."""

    def hills(strength: float) -> Array:
        return region_inputs.hills(sea.shape, rng) ** strength

    shelf = 1 - np.exp(-ndimage.distance_transform_edt(sea) / (max(sea.shape) / 120))
    polar = abs(np.linspace(-1, 1, len(sea)))[:, None] * hills(0.1)
    weights = {
        "surface": 1,
        "levels": np.clip(64 * shelf * hills(0.2), 3, 75),
        "ice": polar > 0.7,
        "plankton": 20 * hills(0.7),
    }
    return Loaded(
        Space.grid(sea), {name: (each * sea).astype(int) for name, each in weights.items()}
    )


def _patches(space: Space, count: int, rng: np.random.Generator, noise: float = 0) -> Array:
    """Connected ones, from 0, by a flood from random cells."""
    lengths, size = 1 + noise * rng.random(len(space.edges)), space.shape[0]
    graph = sparse.coo_array((lengths, space.edges.T), (size, size))
    starts = np.sort(rng.choice(size, count, replace=False))
    found = csgraph.dijkstra(graph, False, starts, min_only=True, return_predecessors=True)
    return np.searchsorted(starts, found[2])


def materials(mesh: mesh_inputs.Mesh, rng: np.random.Generator) -> Loaded:
    """Each of 16 patches has its own four weights, as in the first tests of Karypis and Kumar."""
    space = Space.graph(mesh[1])
    weights = rng.integers(0, 20, (4, 16))[:, _patches(space, 16, rng)]
    return Loaded(space, dict(zip("abcd", weights, strict=True)))


def phases(mesh: mesh_inputs.Mesh, rng: np.random.Generator) -> Loaded:
    """Each is at work on some of 32 patches, as in their second."""
    space = Space.graph(mesh[1])
    active = np.array([rng.permutation(32) < count for count in (32, 24, 16, 16)], int)
    return Loaded(space, dict(zip("abcd", active[:, _patches(space, 32, rng)], strict=True)))


def planted(count: int, rng: np.random.Generator) -> Iterator[tuple[Loaded, int]]:
    """Meshes with skewed weights, scaled so that some connected parts balance all of them."""
    for cells in np.geomspace(300, 3000, count).astype(int):
        points = rng.random((cells, 2)) ** 1.5
        space = Space.graph(mesh_inputs.edges_of(spatial.Delaunay(points)), points=points)
        parts = int(rng.integers(4, min(cells // 25, 36) + 1))
        hidden, weights = _patches(space, parts, rng, noise=3), {}
        for name in ("clients", "prospects", "visits")[: rng.integers(2, 4)]:
            trend = np.exp(np.sin(points @ rng.normal(0, 6, 2) + 6 * rng.random()))
            raw = trend * rng.lognormal(0, 0.7, cells)
            weights[name] = np.rint(raw * (10_000 / np.bincount(hidden, raw))[hidden]).astype(int)
        yield Loaded(space, weights), parts


def surveys(rng: np.random.Generator) -> Iterator[tuple[str, Array, Mask, int, int]]:
    """People, their land, and caps on the people and the cells of a part."""
    people, land = space_inputs.country("IT", 900_000)
    yield (
        "Italy's people",
        np.minimum(people, 15_000),
        region_inputs.largest_piece(land),
        30_000,
        200,
    )
    square = np.ones((600, 600), bool)
    counts = rng.poisson(np.minimum(2 * region_inputs.hills(square.shape, rng) ** 2, 50))
    yield "Poisson counts", counts, square, 750, 150
    yield "Poisson counts", counts, square, 300, 60
    yield "lognormal", np.minimum(rng.lognormal(0, 1.5, square.shape), 200), square, 500, 160
