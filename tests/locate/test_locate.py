import pickle
import tracemalloc

import numpy as np
import pytest
from link_checks import chain, places, with_ids
from oracles import STEPS, links_of, plain_placement

from gridfast import GridError, assemble, generate, locate

SIDES = ["north", "south", "west", "east"]


def contradicts_itself(links):
    ids = sorted({piece for link in links for piece in link[::2]})
    table = {piece: [-1] * 4 for piece in ids}
    for piece, side, other in links:
        table[piece][SIDES.index(side)] = other
    return plain_placement(list(table.values()), ids) is None


def random_case(seed):
    random = np.random.default_rng(seed)
    mask = random.random(random.integers(1, 45 if seed % 5 == 0 else 9, 2)) < random.uniform(
        0.5, 1.2
    )
    mask[0, 0] = True
    links = generate.pieces(mask, missing=random.choice([0, 0, 0.002, 0.3, 0.6]), rng=seed)
    for _ in range(seed % 3):
        links[random.integers(len(links)), random.integers(4)] = random.integers(len(links)) + 1
    order = random.permutation(len(links)).astype(np.int64)
    ids = [None, order * 2 + 7, order << 40, 2**63 - 1 - order, order.astype(np.int32) * 999][
        seed % 7 % 5
    ]
    if ids is None:
        return links, None
    return np.where(links == -1, -1, ids[abs(links) - 1]), ids


@pytest.mark.parametrize("block", range(10))
def test_random_tables_against_a_plain_placement(block):
    refusals = 0
    for seed in range(150 * block, 150 * block + 150):
        links, ids = random_case(seed)
        names = list(range(1, len(links) + 1)) if ids is None else ids.tolist()
        before = links.copy()
        if expected := plain_placement(links.tolist(), names):
            found = locate(links, ids=ids)
            assert places(found) == expected
        else:
            with pytest.raises(GridError) as refusal:
                locate(links, ids=ids)
            error, refusals = refusal.value, refusals + 1
            assert all(links[names.index(p), SIDES.index(s)] == to for p, s, to in error.links)
            piece, side, _ = error.links[-1]
            assert (error.argument, error.index) == (
                "links",
                (names.index(piece), SIDES.index(side)),
            )
            assert len(set(error.pieces)) == len(error.pieces)
            assert 'conflicts="drop"' in str(error)
            assert contradicts_itself(error.links)
            assert set(error.pieces) == {piece for link in error.links for piece in link[::2]}
        assert np.array_equal(links, before)
    assert 20 < refusals < 130


@pytest.mark.parametrize("shape", [(1, 1), (1, 70), (70, 1), (120, 90)])
@pytest.mark.parametrize("base", [0, 1])
def test_full_rectangles_equal_assemble_even_from_two_sides(shape, base):
    links = generate.links(shape, base=base, rng=0)
    picture = assemble(links, base=base)
    assert np.array_equal(locate(links, base=base).grid(), picture)
    far_apart = np.where(links == -1, -1, links.astype(np.int64) << 35)
    ids = np.arange(base, len(links) + base, dtype=np.int64) << 35
    assert np.array_equal(locate(far_apart, ids=ids).grid(), picture.astype(np.int64) << 35)
    links[:, 1:3] = -1
    assert np.array_equal(locate(links, base=base).grid(), picture)


def test_one_backward_link_that_no_sample_meets():
    links = generate.links((1, 5000), shuffle=False)
    links[2501, 3] = -1
    assert locate(links).col.tolist() == list(range(5000))


def path(sides):
    """Pieces 1, 2, ... each linked to the next through the given side."""
    links = np.full((len(sides) + 1, 4), -1, np.int32)
    links[np.arange(len(sides)), sides] = np.arange(2, len(sides) + 2)
    return links


def test_a_staircase_needs_no_bounding_box():
    links = path([1, 3] * 50_000)
    tracemalloc.start()
    found = locate(links)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 64 * len(links)
    assert (found.row[-1], found.col[-1]) == (50_000, 50_000)
    with pytest.raises(GridError, match="50001 x 50001"):
        found.grid()


THIN = {
    "chain": np.full(150_000, 3),
    "column": np.full(150_000, 0),
    "staircase": np.tile([1, 2], 75_000),
    "wander": np.random.default_rng(0).choice([1, 3], 150_000),
}


@pytest.mark.parametrize("sides", THIN.values(), ids=THIN)
@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("one_sided", [False, True])
def test_thin_shapes_are_searched_from_many_starts(sides, shuffle, one_sided):
    links, order = chain(sides, shuffle)
    if one_sided:
        links[order[1:], sides ^ 1] = -1
    cells = np.cumsum([(0, 0), *np.array(STEPS)[sides]], axis=0)
    for table, ids in (links, None), with_ids(links):
        found = locate(table, ids=ids)
        assert np.array_equal(np.c_[found.row, found.col][order], cells - cells.min(0))
        assert found.group.max() == 1


@pytest.mark.parametrize("shape", [(80, 70_000), (70_000, 80)])
def test_a_wide_ribbon_outruns_the_coordinates_of_one_patch(shape):
    found = locate(generate.links(shape, shuffle=False))
    assert np.array_equal(found.row * shape[1] + found.col, np.arange(shape[0] * shape[1]))


@pytest.mark.parametrize(("inside", "missing"), [(0.3, 0), (0.6, 0), (1, 0.6), (0.8, 0.8)])
def test_thousands_of_groups_and_patches(inside, missing):
    mask = np.random.default_rng(0).random((200, 200)) < inside
    links = generate.pieces(mask, missing=missing, rng=0)
    expected = plain_placement(links.tolist(), range(1, len(links) + 1))
    assert places(locate(links)) == expected
    table, ids = with_ids(links)
    assert places(locate(table, ids=ids)) == expected


@pytest.mark.parametrize("base", [0, 1])
@pytest.mark.parametrize("which", [0, 123, -1])
def test_filling_in_opposites_hides_no_wrong_link(base, which):
    links = generate.pieces(np.ones((60, 60), bool), missing=0.4, rng=0)
    links[links > 0] += base - 1
    expected = plain_placement(links.tolist(), range(base, len(links) + base))
    assert places(locate(links, base=base)) == expected
    row, side = np.flatnonzero((links != -1).all(axis=1))[which], which % 4
    for wrong in (row + 7) % len(links) + base, row + base, len(links) + base, -2:
        links[row, side] = wrong
        with pytest.raises(GridError):
            locate(links, base=base)


def test_a_loop_of_every_piece_is_named_whole():
    links, order = chain(np.full(69_999, 3), shuffle=True)
    links[order[-1], 3] = order[0] + 1
    with pytest.raises(GridError, match=r"loop of 70,000 links.*70,000 columns") as refusal:
        locate(links)
    assert sorted(refusal.value.pieces) == list(range(1, 70_001))
    assert contradicts_itself(refusal.value.links)


@pytest.mark.parametrize("stairs", [0, 1000])
def test_two_pieces_in_one_cell_with_no_link_between_them(stairs):
    with pytest.raises(GridError, match="fall in the same cell") as refusal:
        locate(path([1, 3] * stairs + [3, 1, 2, 0]))
    assert refusal.value.pieces[:2] == (2 * stairs + 1, 2 * stairs + 5)
    assert len(refusal.value.links) == 4


@pytest.mark.parametrize(
    ("links", "ids", "message", "pieces"),
    [
        (
            [[-1, -1, -1, 30], [-1, -1, -1, 30], [-1] * 4],
            [10, 20, 30],
            "pieces 10 and 20 both claim the west side of piece 30",
            {10, 20, 30},
        ),
        (
            [[-1, -1, -1, 2], [-1, 3, -1, -1], [-1, -1, -1, 1]],
            None,
            "loop of 3 links does not close: it puts piece . 1 row \\w+ and 2 columns",
            {1, 2, 3},
        ),
        ([[5, -1, -1, -1]], [5], "the piece itself", {5}),
        ([[-1, 6, -1, -1]], [5], "south link of piece 5 is 6, but no piece has that id", {5}),
        ([[-1, 6, -1, -1], [-1] * 4], [5, 2**50], "no piece has that id", {5}),
        ([[-2, -1, -1, -1], [-1] * 4], [5, 2**50], "write -1", {5}),
        ([[-1, -1, -1, 3], [-1] * 4], None, "ids run from 1 to 2", {1}),
        ([[-1, -1, -1, 2], [-1, -1, 9, -1]], None, "west link of piece 2 is 9", {2}),
        (links_of(np.array([[0, 1]]), 0), None, "looks 0-based", {2}),
        ([[-1] * 4] * 3, [4, 5, 4], "entries 0 and 2 are both 4", {4}),
        ([[-1] * 4] * 3, [2**50, 5, 2**50], "entries 0 and 2", {2**50}),
        ([[-1] * 4], [-3], "cannot be negative", set()),
        ([[-1] * 4], [1, 2], "ids has 2 ids, but links has 1", set()),
        ([[-1] * 4], [2.0**60], "too large to be exact", set()),
    ],
)
def test_errors_name_the_pieces(links, ids, message, pieces):
    with pytest.raises(GridError, match=message) as refusal:
        locate(links, ids=ids)
    assert set(refusal.value.pieces) == pieces


@pytest.mark.parametrize(
    ("links", "ids", "argument", "index"),
    [
        ([[-1] * 4, [-1, -1, 9, -1]], None, "links", (1, 2)),
        ([[-1] * 4, [-1, -1, 9, -1]], [5, 2**50], "links", (1, 2)),
        ([[-1] * 4] * 3, [4, 5, 4], "ids", (2,)),
        ([[-1] * 4] * 3, [4, -5, 6], "ids", (1,)),
    ],
)
def test_errors_give_the_entry_at_fault(links, ids, argument, index):
    with pytest.raises(GridError) as refusal:
        locate(links, ids=ids)
    assert (refusal.value.argument, refusal.value.index) == (argument, index)


def test_a_grid_is_allocated_before_any_cell_is_written(monkeypatch):
    found = locate(path([1, 3] * 40_000))
    empty = np.empty

    def little_memory(shape, dtype):
        if np.prod(shape, dtype=float) > 1e9:
            raise MemoryError(shape)
        return empty(shape, dtype)

    monkeypatch.setattr(np, "empty", little_memory)
    with pytest.raises(MemoryError, match="40001, 40001"):
        found.grid()


def test_the_grids_of_groups():
    ids = np.array([2**40, 0, 7])
    found = locate([[-1, -1, 7, -1], [-1] * 4, [-1] * 4], ids=ids)
    ids[:] = 1
    found = pickle.loads(pickle.dumps(found))
    assert (found.grid().tolist(), found.grid(2).tolist()) == ([[7, 2**40]], [[0]])
    assert [a.dtype for a in (found.row, found.col, found.group, found.grid())] == ["i4"] * 3 + [
        "i8"
    ]
    for group in (0, 3):
        with pytest.raises(GridError, match="groups run from 1 to 2"):
            found.grid(group)


@pytest.mark.parametrize("missing", [0, 0.3])
def test_so_many_ids_that_some_share_their_bits_in_the_hash_table(missing, monkeypatch):
    links = generate.pieces(generate.outline(900, rng=0), missing=missing, rng=0)
    ids = np.random.default_rng(0).choice(2**63 - 1, len(links), replace=False)
    expected = locate(links)
    if not missing:  # the slower way would hide a fault in the quick one
        monkeypatch.delattr("gridfast._locate.kernel.place")
    found = locate(np.where(links == -1, -1, ids[links - 1]), ids=ids)
    for name in ("row", "col", "group"):
        assert np.array_equal(getattr(found, name), getattr(expected, name))
