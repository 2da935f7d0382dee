"""The three jobs on plain graphs."""

import numpy as np
import pytest
from engine_problems import work_of
from label_graphs import adjacent_cells, delaunay_mesh, joined_pieces
from region_checks import boundary, coast, coordinate_bisection, is_balanced

from gridfast import GridError, Space, grow, partition, rebalance

POINTS, EDGES = delaunay_mesh(np.random.default_rng(0), 4000)
NODES = len(POINTS)
EVEN, SLOPED = np.ones(NODES), 1 + 0.2 * POINTS[:, 0] / POINTS.max()
with_and_without_points = pytest.mark.parametrize("points", [None, POINTS], ids=["bare", "points"])


def cut(labels, edges, lengths=1):
    return ((labels[edges[:, 0]] != labels[edges[:, 1]]) * lengths).sum()


def assert_valid(labels, edges, weights, parts):
    count = parts if np.ndim(parts) == 0 else len(parts)
    assert np.array_equal(np.unique(labels), np.arange(1, count + 1))
    assert joined_pieces(labels, edges.T).max() == count
    assert is_balanced(labels, weights, parts)
    return labels


def divided(edges, parts, weights=None, style="short", **graph):
    weights = np.ones(edges.max() + 1) if weights is None else weights
    labels = partition(weights, parts, space=Space.graph(edges, **graph), style=style)
    return assert_valid(labels, edges, weights, parts)


def inertia(labels):
    own = [POINTS[labels == label] for label in np.unique(labels)]
    return sum(len(each) * each.var(axis=0).sum() for each in own)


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


@with_and_without_points
def test_round_parts_of_a_mesh_are_rounder(points):
    """Without points, the long edges round the hull would be short cuts."""
    edges = EDGES[np.linalg.norm(np.diff(POINTS[EDGES], axis=1), axis=2)[:, 0] < 4]
    edges = edges if points is None else EDGES
    short, rounded = (
        sum(
            parts * inertia(divided(edges, parts, None, style, points=points))
            for parts in (9, 14, 20, 33)
        )
        for style in ("short", "round")
    )
    assert rounded < 0.97 * short


@with_and_without_points
def test_shifting_on_a_mesh_moves_little_and_keeps_the_cut(points):
    before = divided(EDGES, 16)
    assert not is_balanced(before, SLOPED, 16)
    after = rebalance(before, SLOPED, space=Space.graph(EDGES, points=points))
    assert_valid(after, EDGES, SLOPED, 16)
    surplus = abs(np.bincount(before, SLOPED)[1:] - SLOPED.sum() / 16).sum() / 2
    assert SLOPED[before != after].sum() <= 3 * surplus
    assert cut(after, EDGES) <= 1.15 * cut(before, EDGES)


@with_and_without_points
def test_growth_and_shifting_on_a_mesh_keep_regions_round_their_seeds(points):
    """The seeds lie near a lattice, so the nearest seed of each node is nearly the best."""
    sites = (np.argwhere(np.ones((3, 3))) + 0.5) * POINTS.max() / 3
    seeds = np.linalg.norm(POINTS[:, None] - sites, axis=2).argmin(axis=0)
    gaps = np.linalg.norm(POINTS[:, None] - POINTS[seeds], axis=2)
    space = Space.graph(EDGES, points=points)
    grown = assert_valid(grow(space, seeds), EDGES, EVEN, 9)
    shifted = rebalance(grown, SLOPED, space=space, seeds=seeds)
    for labels in grown, assert_valid(shifted, EDGES, SLOPED, 9):
        assert np.array_equal(labels[seeds], np.arange(1, 10))
        assert gaps[np.arange(NODES), labels - 1].mean() <= 1.08 * gaps.min(axis=1).mean()


def hub_graph(kind, count):
    cells = np.arange(count)
    star, chain = np.c_[cells * 0, cells], np.c_[cells[1:], cells[:-1]]
    clique = np.argwhere(np.tri(int(np.sqrt(2 * count)), k=-1))
    graphs = {"star": star, "chain": chain, "wheel": np.r_[star, chain], "clique": clique}
    return Space.graph(graphs.get(kind, [(0, count - 1)]))


@pytest.mark.filterwarnings("ignore::gridfast.BalanceWarning")
@pytest.mark.parametrize("kind", ["star", "chain", "wheel", "clique", "lone"])
def test_work_is_in_proportion_to_the_edges(kind):
    small, large = (hub_graph(kind, count) for count in (20_000, 80_000))
    for job in (
        lambda space: partition(None, 3, space=space, islands="split"),
        lambda space: grow(space, [1, 2, 3]),
    ):
        assert work_of(job, large) <= 8 * work_of(job, small)


def test_nodes_of_any_degree_move():
    clique = Space.graph(np.argwhere(np.tri(600, k=-1)))
    labels = rebalance(1 + (np.arange(600) >= 400), None, space=clique)
    assert abs(np.count_nonzero(labels == 1) - 300) <= 3
    assert (labels[400:] == 2).all()


def test_a_pair_that_is_divided_afresh_keeps_its_own_numbers():
    edges = np.argwhere(np.random.default_rng(0).random((18, 18)) < 0.15)
    space, labels = Space.graph(np.r_[edges, hub_graph("chain", 18).edges]), 1 + np.arange(18) // 2
    for first in range(17):
        weights = np.roll([1.0, 1.0] + [0.0] * 16, first)
        assert len(np.unique(rebalance(labels, weights, space=space, tolerance=0))) == 9


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda space: partition(np.ones(5), 2, space=space), r"weights has the shape \(5,\)"),
        (lambda space: partition([1, -1, 1], 2, space=space), "cell 1 is -1"),
        (lambda space: partition(None, 2, space=space, wrap=True), "wrap cannot be combined"),
        (lambda space: partition(None, 2, space=space, mask=[1, 0, 1]), "cell 2 is not joined"),
        (lambda space: grow(space, [0], bridges="auto"), "bridges cannot be combined"),
        (lambda space: grow(space, [0, 3]), "seed 2, at cell 3, is outside"),
        (lambda space: grow(space, [1, 1]), "seed 2, at cell 1, repeats seed 1"),
        (lambda space: grow(space, [(0, 1)]), "cell numbers"),
        (lambda space: grow(space, [0], cost=[1, 0, 1]), "cell 1 is 0"),
        (lambda space: rebalance([1, 2], None, space=space), r"labels has the shape \(2,\)"),
    ],
)
def test_bad_input_names_the_cell(call, words):
    with pytest.raises(GridError, match=words):
        call(Space.graph([(0, 1), (1, 2)]))


def test_lengths_so_far_apart_that_rounding_makes_up_savings_are_no_hang():
    rng = np.random.default_rng(136)
    edges = np.unique(np.sort(delaunay_mesh(rng, 2000)[1]), axis=0)
    labels = partition(
        None, 300, space=Space.graph(edges, lengths=rng.lognormal(0, 30, len(edges)))
    )
    assert_valid(labels, edges, np.ones(2000), 300)


def test_a_level_in_which_nothing_merges_has_room_for_its_outside_node():
    """The sanitizers see a write past the end here. Without them, some of these sizes abort."""
    for count in range(512, 800, 15):
        star = Space.graph([(0, leaf) for leaf in range(1, count)])
        units = (np.arange(count) % 5 == 0) * 1
        labels = partition(None, 2, space=star, units=units, connected=False, tolerance=0)
        assert np.bincount(labels).min(where=[False, True, True], initial=count) >= count // 4
