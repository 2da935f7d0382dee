import pickle

import numpy as np
import pytest
from link_checks import chain, check_dropped, mislink, places, share_in_place, with_ids
from oracles import links_of, shuffled_picture

from gridfast import GridError, generate, locate


def drop(links, **options):
    return locate(links, conflicts="drop", **options)


def checked(links):
    before = links.copy()
    found = drop(links)
    assert np.array_equal(links, before)
    check_dropped(links, range(1, len(links) + 1), found)
    return found


@pytest.mark.parametrize("block", range(6))
def test_any_table_gives_a_valid_placement_and_loses_no_link_without_cause(block):
    for seed in range(50 * block, 50 * block + 50):
        random = np.random.default_rng(seed)
        mask = random.random(random.integers(1, 15, 2)) < random.uniform(0.6, 1.3)
        mask[0, 0] = True
        links = generate.pieces(mask, rng=seed)
        links = mislink(links, random.choice([0.02, 0.1, 0.4, 1]), random, mutual=seed % 2)
        links[random.random(links.shape) < random.choice([0, 0.3])] = -1
        links[random.random(links.shape) < 0.01] = random.choice([0, -2, len(links) + 1, 2**31 - 1])
        found = checked(links)
        table, ids = with_ids(links)
        from_0 = np.where(links == -1, -1, np.where(links == 0, -5, links - 1))
        for same in drop(table, ids=ids), drop(links, ids=ids >> 33), drop(from_0, base=0):
            assert (places(same), same.dropped.tolist()) == (places(found), found.dropped.tolist())


@pytest.mark.parametrize("missing", [0, 0.4])
def test_a_consistent_table_loses_nothing(missing):
    links = generate.pieces(generate.outline(40, holes=0.2, rng=0), missing=missing, rng=0)
    for found in drop(links), locate(links):
        assert places(found) == places(locate(links))
        assert (found.dropped.shape, found.dropped.dtype) == ((0, 2), np.int32)


@pytest.mark.parametrize("seed", range(20))
def test_a_slide_with_three_swapped_links_comes_back_whole(seed):
    picture, random = shuffled_picture(32, 32, seed), np.random.default_rng(seed)
    right = links_of(picture)
    links = right.copy()
    for one, other in random.choice(picture[:, :-1].ravel(), (3, 2), replace=False):
        links[[one - 1, other - 1], 3] = links[[other - 1, one - 1], 3]
        links[links[[one - 1, other - 1], 3] - 1, 2] = one, other
    found = drop(links)
    assert np.array_equal(found.grid(), picture)
    assert np.array_equal(found.dropped, np.argwhere(links != right))


@pytest.mark.parametrize(
    ("share", "mutual", "least"),
    [
        (0.1, False, 0.9999),
        (0.2, False, 0.999),
        (0.4, False, 0.99),
        (0.01, True, 0.9999),
        (0.05, True, 0.998),
        (0.15, True, 0.98),
        (0.25, True, 0.9),
    ],
)
def test_wrong_links_are_outvoted(share, mutual, least):
    links = generate.links(200, rng=0)
    wrong = mislink(links, share, np.random.default_rng(0), mutual=mutual)
    found = drop(wrong)
    assert share_in_place(found, locate(links)) >= least
    wrong[tuple(found.dropped.T)] = -1
    assert places(locate(wrong)) == places(found)


@pytest.mark.parametrize("mutual", [False, True])
@pytest.mark.parametrize("sides", ["both", "south and east", "most"])
def test_ragged_outlines_with_holes_and_one_sided_links(mutual, sides):
    random = np.random.default_rng(1)
    links = generate.pieces(generate.outline(150, holes=0.05, rng=1), rng=1)
    wrong = mislink(links, 0.05, random, mutual=mutual)
    if sides != "both":
        wrong[np.s_[:, ::2] if sides != "most" else random.random(links.shape) < 0.2] = -1
    assert share_in_place(drop(wrong), locate(links)) > 0.99


def test_a_wrong_guess_does_not_keep_large_groups_apart():
    """With half of the links missing, few squares close and much has to be guessed."""
    random = np.random.default_rng(0)
    links = generate.links(150, rng=0)
    wrong = mislink(links, 0.1, random, mutual=False)
    wrong[random.random(links.shape) < 0.55] = -1
    assert share_in_place(checked(wrong), locate(links)) > 0.9


@pytest.mark.parametrize("axes", [[0], [1], [0, 1]])
def test_a_picture_that_wraps_round_is_cut_open(axes):
    picture = shuffled_picture(12, 20, 0)
    links = links_of(picture)
    for axis in axes:
        for side, shift in (2 * axis, 1), (2 * axis + 1, -1):
            links[picture - 1, side] = np.roll(picture, shift, axis)
    assert checked(links).group.max() == 1


def test_a_second_copy_of_a_tile_is_left_out():
    picture = shuffled_picture(9, 9, 0)
    links = links_of(picture)
    found = checked(np.vstack([links, links[picture[4, 4] - 1]]))
    assert np.array_equal(found.grid(), picture)
    assert found.dropped.tolist() == [[81, side] for side in range(4)]


@pytest.mark.parametrize("seed", range(6))
def test_of_two_guesses_the_one_that_fills_a_gap_wins(seed):
    picture = shuffled_picture(6, 6, seed)
    links, lone = links_of(picture), picture[0, 3]
    links[links == lone] = -1
    links[lone - 1] = picture[5, 1], picture[1, 3], -1, -1
    assert np.array_equal(checked(links).grid(), picture)


def test_the_longer_seam_wins():
    """Two halves meet in two ways, and each way closes squares."""
    picture = shuffled_picture(30, 20, 0)
    links = links_of(picture)
    west, east = picture[:8, 9], picture[:8, 10]
    links[east - 1, 2] = -1
    links[west - 1, 3] = picture[3:11, 10]
    assert np.array_equal(checked(links).grid(), picture)


def test_a_link_on_no_loop_is_kept_if_it_fits():
    links, _ = chain(np.full(5, 3), shuffle=False)
    links[0, 0], links[2, 1] = 9, 7
    found = drop(np.vstack([links, [[-1] * 4]]))
    assert found.dropped.tolist() == [[0, 0]]
    assert found.grid().tolist() == [[1, 2, 3, 4, 5, 6], [-1, -1, 7, -1, -1, -1]]


@pytest.mark.parametrize("kind", ["noise", "one target", "itself"])
def test_tables_with_no_picture_in_them(kind):
    pieces = np.arange(1, 5001)[:, None]
    links = {
        "noise": np.random.default_rng(0).integers(1, 5001, (5000, 4)),
        "one target": np.full((5000, 4), 17),
        "itself": np.repeat(pieces, 4, axis=1),
    }[kind]
    checked(links)


@pytest.mark.parametrize("dtype", [np.int64, np.float64, object])
def test_a_link_beyond_32_bits_names_an_unknown_piece(dtype):
    links = np.array([[-1, 2**32 + 2, -1, 2], [-(2**40), -1, 1, -1]], dtype)
    found = pickle.loads(pickle.dumps(drop(links)))
    assert (found.dropped.tolist(), found.grid().tolist()) == ([[0, 1], [1, 0]], [[1, 2]])


def test_what_dropping_does_not_excuse():
    with pytest.raises(GridError, match="ids must be distinct"):
        drop([[-1] * 4] * 2, ids=[3, 3])
    with pytest.raises(GridError, match="not a whole number"):
        drop([[-1, -1, -1, 1.5]])
    with pytest.raises(GridError, match='must be "error" or "drop", not \'ignore\''):
        locate([[-1] * 4], conflicts="ignore")
    with pytest.raises(TypeError, match="conflicts must be"):
        locate([[-1] * 4], conflicts=True)
