"""Files as people save them give the right values, or the file, line, column and cause."""

import gzip
import io
import pickle

import numpy as np
import pytest

from gridfast import GridError
from gridfast.io import (
    read_board,
    read_diagonal,
    read_grid,
    read_labels,
    read_links,
    read_pieces,
    read_raster,
    read_weights,
)

LINKS = [[-1, 3, 2, -1], [-1, 4, -1, 1], [1, -1, 4, -1], [2, -1, -1, 3]]
LINK_ROWS = "-1 3 2 -1\n-1 4 -1 1\n1 -1 4 -1\n2 -1 -1 3\n"
CLEAN = {
    "diagonal": (read_diagonal, "4\n3 1 4 2\n", [3, 1, 4, 2]),
    "letters": (read_weights, "2 3\nC D C\nD D C\n", [[1, 0, 1], [0, 0, 1]]),
    "numbers": (read_weights, "2 3\n1 20 3\n0 5 6\n", [[1, 20, 3], [0, 5, 6]]),
    "links": (read_links, "2\n" + LINK_ROWS, LINKS),
}


def each_cell(change, separator=" "):
    def apply(text):
        rows = (separator.join(map(change, line.split())) for line in text.splitlines())
        return "\n".join(rows) + "\n"

    return apply


def padded_like_a_spreadsheet(text):
    rows = [line.split() for line in text.splitlines()]
    return "".join(",".join(row + [""] * (len(rows[-1]) - len(row))) + "\r\n" for row in rows)


UNTIDY = {
    "clean": str,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no final newline": str.rstrip,
    "blank lines": lambda text: "\n \n" + text.replace("\n", "\n\n"),
    "empty rows": lambda text: ",,\n" + text.replace(" ", ",").replace("\n", "\n,,,\n"),
    "padding": each_cell(lambda cell: f"  {cell}\t"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "commas": lambda text: text.replace(" ", ","),
    "commas and spaces": lambda text: text.replace(" ", ", "),
    "trailing commas": lambda text: text.replace(" ", ",").replace("\n", ",\n"),
    "semicolons": lambda text: "sep=;\n" + text.replace(" ", ";"),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "quoted": each_cell('"{}"'.format, ","),
    "quoted with tabs": each_cell('"{}"'.format, "\t"),
    "unicode minus": lambda text: text.replace("-", "\u2212"),
    "decimals": each_cell(lambda cell: cell if cell.isalpha() else cell + ".0"),
    "decimal commas": each_cell(lambda cell: cell if cell.isalpha() else cell + ",00", ";"),
    "savetxt": each_cell(lambda cell: cell if cell.isalpha() else f"{int(cell):.18e}"),
    "lower case": str.lower,
    "comments": lambda text: "# made by hand, 1 2\n" + text.replace("\n", " # note; é\n#\n"),
    "no size line": lambda text: text.partition("\n")[2],
    "spreadsheet": padded_like_a_spreadsheet,
    "end-of-file mark": lambda text: text + "\x1a",
}


@pytest.mark.parametrize("untidy", UNTIDY)
@pytest.mark.parametrize("clean", CLEAN)
def test_untidy_text(clean, untidy):
    read, text, expected = CLEAN[clean]
    found = read(UNTIDY[untidy](text).encode())
    assert (found.tolist(), found.dtype, found.flags.writeable) == (expected, np.int32, True)


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("clean", CLEAN)
def test_encodings(clean, encoding):
    read, text, expected = CLEAN[clean]
    assert read(text.replace(" ", "\xa0").encode(encoding)).tolist() == expected


def test_every_kind_of_source(tmp_path):
    path, packed = tmp_path / "links.txt", tmp_path / "links.gz"
    path.write_text(LINK_ROWS)
    packed.write_bytes(gzip.compress(LINK_ROWS.encode()))
    with path.open() as text, path.open("rb") as binary, gzip.open(packed) as unpacked:
        in_memory = (
            io.StringIO(LINK_ROWS),
            io.BytesIO(path.read_bytes()),
            bytearray(path.read_bytes()),
        )
        for source in (path, str(path), text, binary, unpacked, *in_memory):
            assert read_links(source).tolist() == LINKS
    with pytest.raises(GridError, match=r"links\.gz: this is compressed"):
        read_links(packed)
    for wrong in (None, 3, LINK_ROWS):
        with pytest.raises(TypeError):
            read_links(wrong)


@pytest.mark.parametrize(
    "text",
    [
        "4\n" + LINK_ROWS,
        "2 2\n" + LINK_ROWS,
        "# n s w e\n2\n" + LINK_ROWS,
        "2\nNorth South West East\n" + LINK_ROWS,
        "north,south,west,east\n" + LINK_ROWS,
        ",3,2,\n,4,,1\n1,,4,\n2,,,3\n",
        "2,,,\n,3,2,\n,4,,1\n1,,4,\n2,,,3\n",
        "\t3\t2\t\n\t4\t\t1\n1\t\t4\t\n2\t\t\t3\n",
        "My puzzle, 2024\n,,,,\nE,ID,n,W,s\n3,4,2,,\n,1,,2,3\n,3,1,4,\n1,2,,,4\n",
        "Tiles\n\npiece id\tup\tdown\tleft\tright\n"
        "4\t2\t\t\t3\n1\t\t3\t2\t\n3\t1\t\t4\t\n2\t\t4\t\t1\n",
        '"id";"north";"south";"west";"east";\n1;"";3;2;;\n2;;4;;1;\n3;1;;4;;\n4;2;;;3;\n',
        ",north,south,west,east\n0,,3.0,2.0,\n1,,4.0,,1.0\n2,1.0,,4.0,\n3,2.0,,,3.0\n",
        ",id,n,s,w,e\n9,2,,4,,1\n0,1,,3,2,\n2,3,1,,4,\n3,4,2,,,3\n",
        "Puzzle: north, south, west, east\nTop, left\nn,s,w,e\n" + LINK_ROWS.replace(" ", ","),
        "# id e w s n\n2 1 -1 4 -1\n1 -1 2 3 -1\n3 -1 4 -1 1\n4 3 -1 -1 2\n",
    ],
)
def test_link_tables(text):
    assert read_links(text.encode()).tolist() == LINKS


def test_a_first_piece_that_looks_like_a_padded_size_line():
    assert read_links(b"2,,,\n,3,,\n2,1,,\n").tolist()[0] == [2, -1, -1, -1]
    assert read_links(b"1,,,\n,0,,\n", base=0).tolist() == [[1, -1, -1, -1], [-1, 0, -1, -1]]


def test_pieces_with_ids_of_their_own():
    text = b'name,id,east\n"a, ""b""",9007199254740993,5\nc#1,5,\n'
    with pytest.warns(UserWarning, match="line 1.*skipping the column 'name'"):
        links, ids = read_pieces(text)
    assert (links.tolist(), ids.tolist()) == ([[-1, -1, -1, 5], [-1] * 4], [2**53 + 1, 5])
    with pytest.warns(UserWarning, match="skipping the column 'label'"):
        assert read_pieces(b"e,label,id\n8,#1,7\n,#2,8\n")[1].tolist() == [7, 8]
    assert read_pieces(LINK_ROWS.encode())[1] is None


@pytest.mark.parametrize(
    ("read", "text", "expected"),
    [
        (read_diagonal, "1", [1]),
        (read_diagonal, "1\n1", [1]),
        (read_diagonal, "2\n3\n1", [2, 3, 1]),
        (read_diagonal, "3\n2\n3\n1", [2, 3, 1]),
        (read_diagonal, "4\n3 1\n4 2", [3, 1, 4, 2]),
        (read_weights, "C", [[1]]),
        (read_weights, "2\nCD\ndc", [[1, 0], [0, 1]]),
        (read_weights, "3\n1\n4", [[3], [1], [4]]),
        (read_weights, "1,2\n3,4", [[1, 2], [3, 4]]),
        (read_weights, "1 3\n3 4", [[1, 3], [3, 4]]),
        (read_weights, "1 2 # size\n3 4", [[3, 4]]),
        (read_weights, "2 1\n10\n11", [[10], [11]]),
        (read_weights, "True,False\nFALSE,TRUE", [[1, 0], [0, 1]]),
        (read_weights, "\t1\t\t2\t3\t\n\t4\t\t5\t6\t", [[1, 2, 3], [4, 5, 6]]),
        (read_weights, "1\t\t2\t3\n123456789\t5\t6", [[1, 2, 3], [123456789, 5, 6]]),
        (read_weights, "#####\n0,1\n1,1\n### end", [[0, 1], [1, 1]]),
        (read_raster, "1.5 nan -2e-3\n1e300 0.1 3", [[1.5, np.nan, -0.002], [1e300, 0.1, 3]]),
        (read_raster, "1 -9999 9007199254740993", [[1, -9999, 2**53 + 1]]),
        (read_labels, "112\n222", [[1, 1, 2], [2, 2, 2]]),
        (read_labels, "1 12\n3 2", [[1, 12], [3, 2]]),
        (read_grid, "1 2\n3 4", [[1, 2], [3, 4]]),
        (read_board, "2\n2 1", [[2, 0], [2, 1]]),
        (read_board, "2,0\n2,1", [[2, 0], [2, 1]]),
    ],
)
def test_small_and_narrow_inputs(read, text, expected):
    np.testing.assert_array_equal(read(text.encode()), np.array(expected), strict=False)


@pytest.mark.parametrize(
    ("read", "text", "line", "message"),
    [
        (read_weights, "1 2\n3 4\n", 1, "read as the size line"),
        (read_weights, "0,1,2\n7,7,7\n", 1, "header=False"),
        (read_weights, "0\t1\t2\n7\t7\t7\n", 1, "header=False"),
        (read_weights, "0,1\n5,6\n", 1, "header=False"),
        (read_links, "0,1,2,3\n" + LINK_ROWS.replace(" ", ","), 1, "header=False"),
        (read_pieces, ",id,e\n#ff0000,10,20\nred,20,\n", 2, "skipped as a comment"),
        (read_pieces, ",e,s\n0,-1,-1\n1,-1,-1\n2,1,-1\n", 2, "taken as piece 1"),
    ],
)
def test_a_doubtful_line_is_warned_of(read, text, line, message):
    with pytest.warns(UserWarning, match=f"line {line}, column 1: .*{message}"):
        read(text.encode())


@pytest.mark.parametrize(
    ("read", "text", "place", "cause"),
    [
        (read_diagonal, "5\n3 1 2\n", (1, 1), "promises 5 numbers, but the file ends after 3"),
        (read_diagonal, "3\n1 2\n", (1, 1), "promises 3"),
        (read_diagonal, "7\n", (1, 1), "promises 7"),
        (read_diagonal, "2\n1 2\n9\n", (3, 1), "extra data after the end"),
        (read_diagonal, "3\n1\n2\n", (1, 1), "may be the size line"),
        (read_diagonal, "0\n1 2\n", (1, 1), "at least 1"),
        (read_diagonal, "2\n1 2.5\n", (2, 3), "2.5 is not a whole number"),
        (read_diagonal, "2\n1 2.0000000000000000001\n", (2, 3), "not a whole number"),
        (read_diagonal, "3\r\n1 4294967298 3\r\n", (2, 3), "too large"),
        (read_diagonal, "3\r1 1,000 3\r", (2, 3), "thousands separator"),
        (read_weights, "2\nCD\nD\u0421\n", (3, 2), "Cyrillic.*Latin C"),
        (read_weights, b"2\n\xd1D\nDC\n", (2, 1), "0xD1, which is not UTF-8"),
        (read_weights, "CDC\nDC\n", (2, 3), "ends after 2 values, but rows have 3"),
        (read_weights, "CD\nDCC\n", (2, 3), "extra"),
        (read_weights, "C,,D\n", (1, 3), "empty"),
        (read_weights, "3\nCD\nDC\n", (2, 1), "promises 3 x 3"),
        (read_weights, "2000000000 2\nCD\nDC\n", (1, 1), "ends after 2 rows"),
        (read_weights, "1 2\nCD\nDC\n", (3, 1), "extra data after the end"),
        (read_weights, "3 3\n", (1, 1), "the file ends here"),
        (read_weights, "5 2\n1 1\n1 1\n", (1, 1), "put '3 2 # size' above it"),
        (read_weights, "3\n010\n101\n000\n", (2, 1), "row of digits"),
        (read_weights, "1 2 3\n4 -5 6\n", (2, 3), "-5 is negative"),
        (read_weights, "1 2 3\n4,5,6\n", (2, 1), "one separator"),
        (read_weights, "1,2,3\n4,,6\n", (2, 3), "empty"),
        (read_weights, "1;2;3\n4;1.000;6\n", (2, 3), "thousands or a fraction"),
        (read_weights, "Cities\nCD\n", (1, 2), "no title or header"),
        (read_weights, "Counts\n1,2\n3,4\n", (1, 1), "not a row of numbers; a grid has no title"),
        (read_weights, '1,"1,200.25"\n3,4\n', (1, 3), "thousands separator"),
        (read_weights, ",4,9\n7,5,5\n", (1, 1), "--header and --index"),
        (read_weights, "1 2 3\n4 5\u200b 6\n", (2, 3), "Zero Width Space"),
        (read_weights, "#N/A,2,3\n4,5,6\n", (1, 1), "#N/A is a spreadsheet's error"),
        (read_weights, "1;2;3\n#N/B;5;6\n", (2, 1), "spreadsheet's error"),
        (read_weights, "1,2,3\n####,5,6\n", (2, 1), "spreadsheet's error"),
        (read_links, ",,2,####\n,,,1\n", (1, 5), "spreadsheet's error"),
        (read_raster, "\t1\t2\t3\n1\t2\t\t3\n", (2, 5), "empty"),
        (read_raster, "1\t2\t3\t\r\n\t1\t2\t3\r\n", (2, 1), "empty"),
        (read_weights, "5\t1\xa0200\t300\n6\t1 100\t2\n", (1, 3), "one number or several"),
        (read_weights, "5 1\xa0200 300\n6 1\xa0100 2\n", (1, 3), "one number or several"),
        (read_pieces, "-1,2\nn,e\n,2\n,\n", (1, 1), "above the header"),
        (read_weights, "n/a,2,3\n4,5,6\n", (1, 1), "'n/a' is not a number"),
        (read_pieces, "# no #REF! here\nid,e\n1,#DIV/0!\n", (3, 3), "#DIV/0! is a"),
        (read_pieces, "id;e\n1;#\u041d/\u0414\n", (2, 3), "spreadsheet's error"),
        (read_links, "n,s,w,e\n,about 4,,1\n", (2, 2), "'about 4' is not a number"),
        (read_raster, "1 2 1e999\n", (1, 5), "too large"),
        (read_links, "3\n" + LINK_ROWS, (1, 1), "3 x 3 = 9 pieces.*ends after 4"),
        (read_links, "1 3\n" + LINK_ROWS, (5, 1), "extra data after the end"),
        (read_links, "1 4\n" + LINK_ROWS, (1, 1), "the links form 2 x 2"),
        (read_links, LINK_ROWS[:-3], (4, 8), "ends after 3 values"),
        (read_links, LINK_ROWS + "END\n", (5, 1), "'END' is not a number"),
        (read_links, "1 -1 -1 -1 -1\n", (1, 12), "header that names the columns"),
        (read_links, "Puzzle\n" + LINK_ROWS, (1, 1), "title"),
        (read_links, "n,s,w,e,nr\n,,,,1\n", (1, 1), "unknown column 'nr'"),
        (read_links, "n,s,w,e,north\n1,1,1,1,1\n", (1, 1), "two columns are named north"),
        (read_links, "id,n,e\n1,,\n", (1, 1), "no column is named south or west"),
        (read_links, "id,n,s,w,e\n1,,,,2\n1,,,1,\n", (3, 1), "repeated from line 2"),
        (read_links, "id,n,s,w,e\n0,,,,1\n1,,,0,\n", (2, 1), "looks 0-based"),
        (read_links, "id,n,s,w,e\n,,,,2\n", (2, 1), "empty"),
        (read_links, ",n,s,w,e\n1,,,0,\n0,,,,1\n", (3, 1), "does not count the rows"),
        (read_pieces, "id,e\n1.23457E+14,\n", (2, 1), "rounded by a spreadsheet"),
        (read_pieces, "n,e\n,3\n,\n1,\n", (3, 1), "a gap or a piece"),
        (read_board, "2\n2\n", (2, 1), "row 2 of a triangle has 2"),
    ],
)
def test_a_fault_is_placed_and_explained(read, text, place, cause, tmp_path):
    path = tmp_path / "input.txt"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(GridError, match=cause) as refusal:
        read(path)
    assert str(refusal.value).startswith(f"{path}, line {place[0]}, column {place[1]}: ")


READERS = [read_diagonal, read_weights, read_raster, read_links, read_board, read_labels, read_grid]


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize(
    "data", [b"", b"\xef\xbb\xbf", b" \n,,\n# 1\n", b"\0" * 9, b"\xff\xfe1", b"PK\x03\x04"]
)
def test_what_holds_no_grid(read, data):
    with pytest.raises(GridError, match=r"^<bytes>"):
        read(data)


def npy(array):
    np.save(file := io.BytesIO(), array, allow_pickle=True)
    return file.getvalue()


@pytest.mark.parametrize("dtype", ["<i4", ">i8", "i1", "f4"])
def test_npy(dtype):
    found = read_links(npy(np.array(LINKS, dtype, order="F")))
    assert (found.tolist(), found.dtype, found.flags.writeable) == (LINKS, np.int32, True)
    assert read_raster(npy(np.array(LINKS, dtype))).tolist() == LINKS


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (npy(np.array([[1, None]])), "pickled objects"),
        (pickle.dumps(np.ones((2, 2)), 4), "pickle"),
        (npy(np.ones((2, 2)))[:-1], "promises 32 bytes .* 31 follow"),
        (npy(np.ones((2, 2))) * 2, "promises 32 bytes"),
        (npy(np.ones((2, 2)))[:30], "damaged"),
        (npy(np.ones((2, 2))).replace(b"(2, 2), }      ", b"(99999999, 2)} "), "32 follow"),
        (npy(np.ones(2)), "must be rows x columns"),
        (npy(np.array([["a"]])), "not numbers"),
        (npy(np.array([[0.5]])), r"cell \(0, 0\) is 0.5"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_npy(data, message):
    with pytest.raises(GridError, match=message):
        read_weights(data)
