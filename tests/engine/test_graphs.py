"""The three jobs on plain graphs."""

import numpy as np
import pytest
from engine_problems import problem_on
from label_graphs import adjacent_cells, delaunay_mesh, joined_pieces
from region_checks import boundary, coast, coordinate_bisection, is_balanced

from gridfast import partition
from gridfast._regions.division import divide
from gridfast._regions.growth import Growth
from gridfast._regions.problem import best_attempt
from gridfast._regions.roughness import Roughness
from gridfast._regions.shifting import Past
from gridfast._space.graph import Graph

POINTS, EDGES = delaunay_mesh(np.random.default_rng(0), 4000)
NODES = len(POINTS)
EVEN, SLOPED = np.ones(NODES), 1 + 0.2 * POINTS[:, 0] / POINTS.max()
with_and_without_points = pytest.mark.parametrize("points", [None, POINTS], ids=["bare", "points"])


def cut(labels, edges, lengths=1):
    return ((labels[edges[:, 0]] != labels[edges[:, 1]]) * lengths).sum()


def assert_valid(attempt, edges, weights, parts, *, is_met=True):
    count = parts if np.ndim(parts) == 0 else len(parts)
    assert np.array_equal(np.unique(attempt.labels), np.arange(1, count + 1))
    assert joined_pieces(attempt.labels, edges.T).max() == count
    assert is_balanced(attempt.labels, weights, parts) == (attempt.miss == 0)
    assert attempt.miss == 0 or not is_met
    return attempt.labels


def divided(edges, parts, weights=None, rounding=None, **graph):
    weights = np.ones(edges.max() + 1) if weights is None else weights
    attempt = divide(problem_on(Graph(len(weights), edges, **graph), parts, weights), rounding)
    return assert_valid(attempt, edges, weights, parts)


def inertia(labels):
    own = [POINTS[labels == label] for label in np.unique(labels)]
    return sum(len(each) * each.var(axis=0).sum() for each in own)


def test_any_connected_graph_gives_connected_parts_and_a_truthful_miss():
    rng = np.random.default_rng(1)
    for _ in range(40):
        nodes = int(rng.integers(2, 150))
        tree = np.column_stack([np.arange(1, nodes), rng.integers(np.arange(1, nodes))])
        edges = np.vstack([tree, rng.integers(nodes, size=(rng.choice([0, nodes, 5 * nodes]), 2))])
        edges = np.unique(np.sort(edges[edges[:, 0] != edges[:, 1]]), axis=0)
        graph = Graph(nodes, edges, rng.lognormal(0, 1, len(edges)))
        weights, parts = rng.integers(1, 9, nodes), int(rng.integers(1, min(nodes, 8) + 1))
        attempt = divide(problem_on(graph, parts, weights), None)
        assert_valid(attempt, edges, weights, parts, is_met=False)


def test_a_path_and_a_cycle_are_cut_as_seldom_as_can_be():
    cycle = np.random.default_rng(2).permutation(600)[
        np.c_[np.arange(600), np.arange(1, 601) % 600]
    ]
    assert cut(divided(cycle, 6), cycle) == 6
    assert cut(divided(cycle[1:], np.array([1.0, 2, 3])), cycle[1:]) == 2


def test_a_dumbbell_is_cut_at_its_bar():
    edges = np.vstack([EDGES, EDGES + NODES, [[7, NODES + 11]]])
    assert cut(divided(edges, 2), edges) == 1


@pytest.mark.parametrize("line", ["across", "along", "stepped"])
def test_the_cut_follows_short_edges_even_if_they_are_more(line):
    rows, cols = np.indices((30, 48)).reshape(2, -1)
    side = {"across": cols < 24, "along": rows < 15, "stepped": cols < 16 + 16 * (rows < 15)}[line]
    edges = adjacent_cells(np.ones((30, 48), bool)).T
    lengths = np.where(side[edges[:, 0]] != side[edges[:, 1]], 0.1, 1)
    labels = divided(edges, 2, lengths=lengths)
    assert cut(labels, edges, lengths) == pytest.approx(cut(side, edges, lengths))


@pytest.mark.parametrize("scale", [2.0**-10, 2.0**10])
def test_the_unit_of_length_does_not_matter(scale):
    usual = cut(divided(EDGES, 16), EDGES)
    scaled = cut(divided(EDGES, 16, lengths=np.full(len(EDGES), scale)), EDGES)
    assert scaled <= 1.1 * usual


@pytest.mark.parametrize("parts", [2, 7, 40])
@pytest.mark.parametrize("has_coast", [False, True])
def test_a_lattice_given_as_a_graph_is_cut_nearly_as_well(has_coast, parts):
    mask = coast(np.random.default_rng(3), (90, 110), 6) | (not has_coast)
    edges = (mask.cumsum() - 1)[adjacent_cells(mask).T]
    found, usual = cut(divided(edges, parts), edges), boundary(partition(mask, parts, mask=mask))
    assert found <= 1.2 * usual


@with_and_without_points
@pytest.mark.parametrize("parts", [2, 13, 64])
def test_a_mesh_is_cut_better_than_by_its_coordinates(points, parts):
    labels = divided(EDGES, parts, SLOPED, points=points)
    assert cut(labels, EDGES) <= cut(coordinate_bisection(POINTS, SLOPED, parts), EDGES)


def test_round_parts_of_a_mesh_are_rounder():
    short, rounded = (
        divided(EDGES, 20, None, style, points=POINTS) for style in (None, Roughness())
    )
    assert inertia(rounded) < inertia(short)


@with_and_without_points
def test_shifting_on_a_mesh_moves_little_and_keeps_the_cut(points):
    before = divided(EDGES, 16)
    assert not is_balanced(before, SLOPED, 16)
    problem = problem_on(Graph(NODES, EDGES, points=points), 16, SLOPED)
    after = assert_valid(Past(before, None, None).shift(problem, before.copy()), EDGES, SLOPED, 16)
    surplus = abs(np.bincount(before, SLOPED)[1:] - SLOPED.sum() / 16).sum() / 2
    assert SLOPED[before != after].sum() <= 3 * surplus
    assert cut(after, EDGES) <= 1.15 * cut(before, EDGES)


def test_growth_and_shifting_on_a_mesh_keep_regions_round_their_seeds():
    """The seeds lie near a lattice, so the nearest seed of each node is nearly the best."""
    sites = (np.argwhere(np.ones((3, 3))) + 0.5) * POINTS.max() / 3
    seeds = np.linalg.norm(POINTS[:, None] - sites, axis=2).argmin(axis=0)
    gaps = np.linalg.norm(POINTS[:, None] - POINTS[seeds], axis=2)
    graph = Graph(NODES, EDGES, points=POINTS)
    growth = Growth(problem_on(graph, 9), seeds, np.ones(9), NODES)
    grown = assert_valid(best_attempt(growth.attempt, at_least=2), EDGES, EVEN, 9)
    shifted = Past(grown, Roughness(), seeds).shift(problem_on(graph, 9, SLOPED), grown.copy())
    for labels in grown, assert_valid(shifted, EDGES, SLOPED, 9):
        assert np.array_equal(labels[seeds], np.arange(1, 10))
        assert gaps[np.arange(NODES), labels - 1].mean() <= 1.08 * gaps.min(axis=1).mean()
