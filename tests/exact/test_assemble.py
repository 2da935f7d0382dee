import pickle
from itertools import permutations, product

import numpy as np
import pytest
from oracles import links_of, shuffled_picture

from gridfast import GridError, assemble, reference

pytestmark = pytest.mark.usefixtures("code_path")


@pytest.mark.parametrize("base", [0, 1])
@pytest.mark.parametrize("rows", [1, 2, 3, 4, 11])
def test_the_picture_comes_back(rows, base):
    for cols in [*range(1, 21), 33, 150]:
        for shape in ((rows, cols), (cols, rows)):
            picture = shuffled_picture(*shape, cols, base)
            links = links_of(picture, base)
            assert assemble(links, base=base).tolist() == picture.tolist()
            assert reference.assemble(links.tolist(), base=base) == picture.tolist()


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (4, 1), (3, 3), (4, 10), (4, 21)])
def test_any_single_changed_entry_is_refused(shape):
    links = links_of(shuffled_picture(*shape, 0))
    count = len(links)
    values = {-1, 0, -2, count + 1, 2**31 - 1, -(2**31), *range(1, count + 1, 1 + count // 9)}
    for index, original in np.ndenumerate(links):
        for value in values - {original}:
            changed = links.copy()
            changed[index] = value
            with pytest.raises(GridError, match=r"(north|south|west|east) link") as refusal:
                assemble(changed)
            assert index[0] + 1 in refusal.value.pieces
            with pytest.raises(GridError):
                reference.assemble(changed.tolist())


def test_of_all_tables_of_two_pieces_only_the_rectangles_are_accepted():
    rectangles = {
        links_of(picture).tobytes(): picture.tolist()
        for order in permutations((1, 2))
        for picture in (np.array([order]), np.array([order]).T)
    }
    accepted = {}
    for entries in product((-1, 1, 2), repeat=8):
        table = np.array(entries, np.int32).reshape(2, 4)
        try:
            accepted[table.tobytes()] = assemble(table).tolist()
        except GridError as error:
            assert error.links  # noqa: PT017
    assert accepted == rectangles


@pytest.mark.parametrize(
    ("links", "message"),
    [
        ([[-1, -1, 2, 2], [-1, -1, 1, 1]], "cycle"),
        ([[2, 2, -1, -1], [1, 1, -1, -1]], "cycle"),
        ([[-1, -1, -1, 1]], "the piece itself"),
        ([[-1] * 4, [-1] * 4], "piece 2.* not joined.*locate"),
        ([[-1] * 4, [-1, -1, 3, 3], [-1, -1, 2, 2]], "piece 2.* not joined"),
        ([[-1, -1, -1, 2], [-1] * 4], "east link of piece 1 is 2, but the west link.*locate"),
        (links_of(np.array([[1, 2], [3, -1]])), "hole.*locate"),
        (links_of(np.array([[1, -1], [2, 3]])), "locate"),
        (links_of(np.array([[1, 2, 3], [4, -1, 5], [6, 7, 8]])), "hole"),
        (links_of(np.array([[0, 1], [2, 3]]), 0), "looks 0-based"),
    ],
)
def test_errors_say_what_is_wrong(links, message):
    with pytest.raises(GridError, match=message):
        assemble(links)


def test_out_must_have_the_shape_of_the_picture():
    links = links_of(shuffled_picture(2, 3, 0))
    with pytest.raises(GridError, match="grid of 2 x 3, but out is 3 x 2"):
        assemble(links, out=np.empty((3, 2), np.int32))


def test_an_error_survives_pickling():
    with pytest.raises(GridError) as refusal:
        assemble([[[-1, -1, -1, 2], [-1] * 4]])
    copy = pickle.loads(pickle.dumps(refusal.value))
    assert isinstance(copy, ValueError)
    assert (str(copy), copy.item, copy.pieces) == (str(refusal.value), 0, (1, 2))
    assert copy.links == ((1, "east", 2), (2, "west", -1))
