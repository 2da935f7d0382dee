"""Batches long enough to fill the lanes of a vector, against the pure-Python reference."""

import numpy as np
import pytest

from gridfast import GridError, assemble, fill_triangle, generate, reference, snake_cut

pytestmark = pytest.mark.usefixtures("code_path")


def guarded(kernel, batch, shape, *arguments):
    """The result, once it is seen that nothing was written beside it."""
    room = np.full(np.prod(shape) + 128, -7, np.int32)
    out = kernel(batch, *arguments, out=room[64:-64].reshape(shape))
    assert {*room[:64].tolist(), *room[-64:].tolist()} == {-7}
    return out.tolist()


@pytest.mark.parametrize("side", [1, 2, 3, 4, 5, 15, 16, 17, 33, 64, 65])
@pytest.mark.parametrize("count", [32, 45])
def test_fill(side, count):
    batch = np.stack([generate.diagonal(side, rng=seed) for seed in range(count)])
    found = guarded(fill_triangle, batch, (count, side, side))
    assert found == [reference.fill_triangle(each) for each in batch.tolist()]


@pytest.mark.parametrize(
    "shape", [(1, 2), (2, 1), (1, 9), (9, 1), (3, 3), (4, 4), (5, 7), (64, 64), (3, 64)]
)
@pytest.mark.parametrize(
    ("dtype", "heaviest"),
    [("?", 1), ("i4", 3), ("i8", 2**18 - 1), ("i4", 2**18), ("i4", 2**31 - 1)],
)
def test_cut(shape, dtype, heaviest):
    rng, count = np.random.default_rng(heaviest), 10 if shape[0] > 9 else 43
    is_city = rng.random((count, *shape)) < rng.choice([0, 0.1, 0.5, 1], (count, 1, 1))
    batch = (is_city * rng.choice([1, heaviest], is_city.shape)).astype(dtype)
    for parts in 2, 3, 8, 9, [1, 5, 2], [1, 2**20 - 2], [1, 2**40]:
        if np.size(parts) <= batch[0].size >= (0 if np.ndim(parts) else parts):
            found = guarded(snake_cut, batch, batch.shape, parts)
            assert found == [reference.snake_cut(each, parts) for each in batch.tolist()]


@pytest.mark.parametrize(
    "shape", [(1, 1), (1, 6), (6, 1), (4, 5), (68, 15), (69, 15), (3, 16), (9, 21)]
)
def test_assemble(shape):
    batch = np.stack([generate.links(shape, rng=seed) for seed in range(5)])
    found = guarded(assemble, batch, (5, *shape))
    assert found == [reference.assemble(each) for each in batch.tolist()]


@pytest.mark.parametrize(
    ("kernel", "make", "wrong"),
    [
        (fill_triangle, generate.diagonal, [0, -1, 1, 5, 18, 129, 257, 258]),
        (snake_cut, generate.weights, [-1, -(2**31)]),
        (assemble, generate.links, [-1, -2, 0, 1, 7, 2**31 - 1]),
    ],
)
@pytest.mark.parametrize("side", [4, 17])
def test_an_error_names_the_first_bad_item(kernel, make, wrong, side):
    rng, sound = np.random.default_rng(side), np.stack([make(side, rng=n) for n in range(70)])
    for _ in range(150):
        batch, item = sound.copy(), int(rng.integers(69))
        for spoilt in batch[item], batch[rng.integers(item + 1, 70)]:
            at = rng.integers(spoilt.size)
            spoilt.flat[at] = rng.choice([each for each in wrong if each != spoilt.flat[at]])
        with pytest.raises(GridError) as alone:
            kernel(batch[item])
        with pytest.raises(GridError) as together:
            kernel(batch)
        assert str(together.value) == f"batch item {item}: {alone.value}"
