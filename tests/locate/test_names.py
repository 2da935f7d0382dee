"""Ids that are text give what the same table gives in numbers."""

import pickle

import numpy as np
import pytest

from gridfast import GridError, generate, locate
from gridfast.io import read_pieces

IDS = ["a.png", "b.png", "007"]
LINKS = [[None, "", np.nan, "b.png"], ["", "007", "", float("nan")], [""] * 4]
GRID = [["a.png", "b.png"], ["", "007"]]


@pytest.mark.parametrize("dtype", [object, str])
@pytest.mark.parametrize("seed", range(4))
def test_as_with_numbers(dtype, seed):
    rng, links = np.random.default_rng(seed), generate.links(9, rng=seed)
    links.flat[rng.integers(links.size, size=30)] = rng.integers(1, 90, 30)
    names = np.array([f"{number}.tif" for number in range(99)] + [""], dtype)
    found, same = (
        locate(names[links], ids=names[1:82], conflicts="drop"),
        locate(links, conflicts="drop"),
    )
    assert found.dropped.tolist() == same.dropped.tolist()
    assert pickle.loads(pickle.dumps(found)).grid().tolist() == names[same.grid()].tolist()
    with pytest.raises(GridError) as named:
        locate(names[links], ids=names[1:82])
    with pytest.raises(GridError) as numbered:
        locate(links, ids=range(1, 82))
    assert str(named.value).replace(".tif", "") == str(numbered.value)
    assert named.value.pieces == tuple(names[[*numbered.value.pieces]])


def test_every_way_to_say_none():
    assert locate(LINKS, ids=IDS).grid().tolist() == GRID
    assert locate(np.full((1, 4), np.nan), ids=["a"]).grid().tolist() == [["a"]]


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_frames(library):
    columns = {"tile": IDS, "east": ["b.png", None, None], "south": [None, "007", ""]}
    assert locate(pytest.importorskip(library).DataFrame(columns)).grid().tolist() == GRID


@pytest.mark.parametrize(
    ("ids", "message"),
    [
        (["a.png", "b.png", "a.png"], "entries 0 and 2 are both a.png"),
        ([None, "b.png", "007"], "entry 0 is None"),
        (["a.png", "b.png", "7"], "south link of piece b.png is 007, but no piece has that id"),
    ],
)
def test_bad_names(ids, message):
    with pytest.raises(GridError, match=message):
        locate(LINKS, ids=ids)


@pytest.mark.parametrize(
    "text",
    [
        "id,east,south\na.png,b.png,\nb.png,,007\n007,,\n",
        '"","tile","east","south"\r\n"1","a.png","b.png",NA\r\n\r\n"2","b.png",NA,"007"\r\n"3","007",NA,NA',
        "Tiles\nid east south\na.png  b.png -1\n# a note\nb.png\t-1 007\n007 -1 -1\n",
        "south;east;id;\n;b.png ;a.png;\n;;;\n007;;b.png;\n;;007;\n",
    ],
)
def test_files(text):
    links, ids = read_pieces(text.encode("utf-8-sig"))
    assert locate(links, ids=ids).grid().tolist() == GRID


@pytest.mark.parametrize(("first", "second"), [("#1.png", "b.png"), ("#1", "#2")])
def test_a_name_may_start_with_a_hash_and_a_digit(first, second):
    with pytest.warns(UserWarning, match="line 2, column 1: a line that starts with #"):
        links, ids = read_pieces(f"id,east\n{first},{second}\n{second},\n".encode())
    assert locate(links, ids=ids).grid().tolist() == [[first, second]]


def test_a_comment_that_could_be_a_row_is_not_skipped_in_silence():
    with pytest.warns(UserWarning, match="line 3, column 1"):
        assert read_pieces(b"id,east\na,b\n#c,a\nb,\n")[1].tolist() == ["a", "b"]


def test_the_first_name_may_look_like_a_number():
    assert read_pieces(b"id,east\n1e3,2a\n2a,\n")[1].tolist() == ["1e3", "2a"]
    with pytest.raises(GridError, match="'3x' is not a number"):
        read_pieces(b"id,east\n1,2\n2,3\n3x,\n")
