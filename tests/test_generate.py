import numpy as np
import pytest
from oracles import links_of

from gridfast import GridError, generate


@pytest.mark.parametrize(
    "make", [generate.diagonal, generate.weights, generate.links, generate.outline]
)
def test_a_seed_repeats_and_another_differs(make):
    assert np.array_equal(make(20, rng=1), make(20, rng=1))
    assert not np.array_equal(make(20, rng=1), make(20, rng=2))
    with pytest.raises(GridError, match="at least 1"):
        make(0)
    with pytest.raises(GridError, match="at most 2,147,483,647"):
        make(10**6)


def test_weights_follow_density_and_heaviest():
    weights = generate.weights((200, 300), density=0.25, heaviest=4, rng=0)
    shares = np.bincount(weights.ravel()) / weights.size
    assert shares == pytest.approx([0.75] + [0.0625] * 4, abs=0.01)


def test_pieces_are_the_links_of_the_mask():
    picture = np.array([[0, 1, -1], [-1, 2, 3]])
    assert np.array_equal(
        generate.pieces(picture >= 0, base=0, shuffle=False), links_of(picture, 0)
    )
    thinned = generate.pieces(np.ones((100, 100)), missing=0.4, rng=0)
    assert np.mean(thinned == -1) == pytest.approx(0.4, abs=0.02)


@pytest.mark.parametrize(
    "make", [generate.diagonal, generate.weights, generate.links, generate.outline]
)
def test_a_bad_rng(make):
    with pytest.raises(GridError, match="rng must be"):
        make(3, rng=-1)
