import re
import warnings
import zlib

import numpy as np
import pytest
from region_checks import (
    assert_connected_regions,
    assert_interruptible,
    awkward_masks,
    boundary,
    coast,
    connected_labellings,
    largest_piece,
    random_mask,
)
from scipy import ndimage

from gridfast import BalanceWarning, GridError, grow

MASKS = {**awkward_masks(), "open": np.ones((90, 120), bool)}


def checked(mask, seeds, sizes, **options):
    """The labels and whether they are exact, having checked all that holds either way."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", BalanceWarning)
        labels = grow(mask, seeds, sizes, **options)
    assert_connected_regions(labels, len(seeds))
    assert not labels[~mask].any()
    assert (labels[tuple(np.transpose(seeds))] == np.arange(1, len(seeds) + 1)).all()
    lacking = sizes - np.bincount(labels.ravel())[1:]
    assert lacking.min() >= 0
    assert len(caught) == lacking.any()
    if caught:
        names = re.sub(r"has [\d,]+ of [\d,]+", "", str(caught[0].message).partition(":")[2])
        assert list(map(int, re.findall(r"\d+", names))) == list(np.flatnonzero(lacking) + 1)
    return labels, not caught


def exact(*args, **options):
    labels, is_exact = checked(*args, **options)
    assert is_exact
    return labels


def random_seeds(rng, mask, count):
    return rng.permutation(np.argwhere(mask))[:count]


def equal_sizes(cells, count):
    return (cells + np.arange(count)) // count


def planted_sizes(rng, mask, seeds, cover):
    """The sizes of regions that spread at random speeds, which can therefore be met."""
    labels = np.zeros(np.add(mask.shape, 2), int)
    labels[tuple(seeds.T + 1)] = np.arange(1, len(seeds) + 1)
    speeds = np.append(0, rng.uniform(0.4, 1, len(seeds)))
    inner = labels[1:-1, 1:-1]
    for _ in range(150):
        for beside in labels[:-2, 1:-1], labels[2:, 1:-1], labels[1:-1, :-2], labels[1:-1, 2:]:
            taken = mask & (inner == 0) & (rng.random(mask.shape) < speeds[beside])
            inner[taken] = beside[taken]
        if np.count_nonzero(inner) >= cover * mask.sum():
            break
    return np.bincount(inner.ravel())[1:]


def lattice(rows, cols, step):
    return np.indices((rows, cols)).reshape(2, -1).T * step


@pytest.mark.parametrize("name", MASKS)
@pytest.mark.parametrize(("count", "cover"), [(2, 1), (12, 0.6), (60, 1)])
def test_planted_sizes_are_met(name, count, cover):
    rng = np.random.default_rng(count)
    seeds = random_seeds(rng, MASKS[name], count)
    exact(MASKS[name], seeds, planted_sizes(rng, MASKS[name], seeds, cover))


@pytest.mark.parametrize("roughness", [0, 0.5, 1])
def test_equal_sizes_on_open_rectangles_are_met(roughness):
    rng = np.random.default_rng(1)
    for _ in range(20):
        mask, count = np.ones(rng.integers(30, 150, 2), bool), rng.integers(1, 61)
        seeds, sizes = random_seeds(rng, mask, count), equal_sizes(mask.size, count)
        exact(mask, seeds, sizes, roughness=roughness, rng=rng)


@pytest.mark.parametrize("cluster", [(1, 16, 1), (2, 6, 1), (4, 4, 2), (6, 6, 3)])
@pytest.mark.parametrize("corner", [(70, 70), (14, 14)])
@pytest.mark.parametrize("cover", [0.5, 1])
def test_clustered_seeds_find_their_way_out(cluster, corner, cover):
    seeds = lattice(*cluster) + corner
    exact(np.ones((150, 150), bool), seeds, equal_sizes(int(cover * 150**2), len(seeds)))


def test_any_instance_gives_valid_regions_and_a_truthful_warning():
    rng = np.random.default_rng(2)
    for _ in range(80):
        mask = largest_piece(random_mask(rng, rng.integers(1, 25, 2), rng.uniform(0.6, 1.1)))
        count = rng.integers(1, min(mask.sum(), 30) + 1)
        extra = int((mask.sum() - count) * rng.choice([0.5, 1]))
        sizes = 1 + rng.multinomial(extra, rng.dirichlet(np.ones(count)))
        checked(mask, random_seeds(rng, mask, count), sizes, roughness=rng.choice([0, 1]), rng=rng)


def test_tiny_grids_against_brute_force():
    rng = np.random.default_rng(3)
    for mask in np.ones((3, 3), bool), np.ones((2, 4), bool):
        answers = list(connected_labellings(mask, 3))
        for labels in rng.permutation(answers)[:100]:
            seeds = [random_seeds(rng, labels == label, 1)[0] for label in (1, 2, 3)]
            exact(mask, seeds, np.bincount(labels.ravel())[1:])


def test_a_lone_region_is_a_disc():
    labels = exact(np.ones((201, 201), bool), [(100, 100)], 10_000)
    assert np.hypot(*(np.argwhere(labels) - 100).T).max() < np.sqrt(10_000 / np.pi) + 1.5


def test_smooth_regions_are_nearly_as_compact_as_voronoi_cells():
    mask = np.ones((300, 300), bool)
    seeds = lattice(4, 4, 75) + np.random.default_rng(4).integers(10, 65, (16, 2))
    marks = np.zeros(mask.shape, int)
    marks[tuple(seeds.T)] = np.arange(1, 17)
    voronoi = marks[tuple(ndimage.distance_transform_edt(marks == 0, return_indices=True)[1])]
    lengths = [
        boundary(exact(mask, seeds, mask.size // 16, roughness=roughness, rng=1))
        for roughness in (0, 0.3, 1)
    ]
    assert lengths[0] < 1.15 * boundary(voronoi)
    assert lengths == sorted(set(lengths))


def test_rng_decides_the_result_only_where_it_is_rough():
    mask = coast(np.random.default_rng(5), (80, 80))
    seeds = random_seeds(np.random.default_rng(5), mask, 5)

    def grown(roughness, rng):
        return grow(mask, seeds, 400, roughness=roughness, rng=rng).tobytes()

    assert grown(1, 7) == grown(1, np.random.default_rng(7)) != grown(1, 8)
    assert grown(0, 7) == grown(0, None)


def test_results_are_the_same_on_every_platform():
    scattered = np.arange(1, 21)[:, None] ** 2 * [37, 91] % [211, 307]
    grids = [
        grow((211, 307), scattered, 3000),
        grow((211, 307), scattered, 3000, roughness=0.5, rng=1),
        grow((211, 307), lattice(4, 4, 2) + 20, 4000),
    ]
    checksums = [zlib.crc32(labels.astype("<i4").tobytes()) for labels in grids]
    assert checksums == [3259709369, 2649118909, 915817768]


def test_a_walled_in_seed_is_named_and_the_rest_are_exact():
    message = "^1 region fell short.*: region 5 has 1 of 100 cells$"
    with pytest.warns(BalanceWarning, match=message) as caught:
        grow((30, 30), lattice(3, 3, 1) + 14, 100)
    assert caught[0].filename == __file__


def test_every_short_region_is_named():
    assert not checked(np.ones((40, 40), bool), lattice(7, 7, 1) + 15, 20)[1]


def test_seeds_may_lie_in_separate_pieces():
    mask = np.array([[1, 1, 0, 1, 1, 1, 0, 1]], bool)
    assert exact(mask, [(0, 0), (0, 5)], [2, 2]).tolist() == [[1, 1, 0, 0, 2, 2, 0, 0]]


@pytest.mark.parametrize(
    "space",
    [2, (2, 2), np.array([2, 2]), [[1, 1], [1, 1]], np.ma.array(np.ones((2, 2)), mask=np.eye(2))],
)
def test_forms_of_space(space):
    assert grow(space, [(0, 1), (1, 0)], 1).tolist() == [[0, 1], [2, 0]]


@pytest.mark.parametrize(
    ("space", "seeds", "sizes", "message"),
    [
        ((3, 4), [(0, 0), (3, 0)], 1, r"seed 2, at \(3, 0\), is outside the 3 x 4 grid"),
        ((3, 4), [(0, 2**40)], 1, "is outside"),
        ((3, 4), [(0, -1)], 1, "seed 1.* is negative"),
        ([[1, 0]], [(0, 1)], 1, "seed 1.* is masked"),
        (np.ma.array([[1, 1]], mask=[[0, 1]]), [(0, 1)], 1, "seed 1.* is masked"),
        ((3, 4), [(1, 1), (0, 0), (1, 1)], 1, "seed 3.* repeats seed 1"),
        ((3, 4), [(0.5, 1)], 1, "the row of seed 1 is 0.5"),
        ((3, 4), (0, 0), 1, "must be k x 2"),
        ((3, 4), [], 1, "seeds is empty"),
        ((3, 4), [(0, 0)], 0, "at least 1"),
        ((3, 4), [(0, 0), (1, 1)], [1, 0], "size 2 is 0"),
        ((3, 4), [(0, 0), (1, 1)], [1], "1 number for 2 seeds"),
        ((3, 4), [(0, 0), (1, 1)], 7, "has 12 cells, but 14 are wanted for its 2 seeds"),
        ((3, 4), [(0, 0)], 2**70, "does not fit"),
        ([[1, 1, 0, 1]], [(0, 0), (0, 3)], [1, 2], "piece of the mask with seed 2 has 1 cell"),
        ((3, 0), [(0, 0)], 1, "at least 1"),
        ((2**16, 2**15), [(0, 0)], 1, "at most 2,147,483,647"),
        ([[1, 2]], [(0, 0)], 1, r"cell \(0, 1\) is 2"),
    ],
)
def test_bad_values(space, seeds, sizes, message):
    with pytest.raises(GridError, match=message):
        grow(space, seeds, sizes)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"roughness": 1.5}, GridError),
        ({"roughness": "high"}, TypeError),
        ({"rng": -1}, GridError),
        ({"rng": "seed"}, TypeError),
        ({"sizes": 2.5}, GridError),
        ({"seeds": None}, TypeError),
        ({"space": None}, TypeError),
    ],
)
def test_bad_options(options, error):
    with pytest.raises(error, match=next(iter(options))):
        grow(**{"space": (3, 4), "seeds": [(0, 0)], "sizes": 2, **options})


def test_ctrl_c_reaches_the_kernel():
    mask = np.ones((1000, 1000), bool)
    seeds = random_seeds(np.random.default_rng(6), mask, 2000)
    assert_interruptible(lambda: grow(mask, seeds, 500), "draft")


@pytest.mark.parametrize("corner", [0, 3, 4, 7])
def test_near_seeds_in_a_large_space_stay_apart(corner):
    """Coarse nodes are wider than the gaps, wherever in its node a seed lies."""
    firsts = lattice(3, 3, 256) + 64 + corner
    seeds = np.concatenate([firsts, firsts + np.add(lattice(3, 3, 8), (0, 8))])
    exact(np.ones((1250, 1250), bool), seeds, np.tile([4000, 160_000], 9))
