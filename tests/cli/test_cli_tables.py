"""Tables as people save them: each reads rightly, or draws a message that names the doubt."""

import pytest

ONES = "partition --parts 1"


def shape_of(out):
    return len(out.splitlines()), len(out.splitlines()[0].split())


@pytest.mark.parametrize(
    "text",
    [
        "#,row,col\n1,1,2\n2,3,1",
        '"#","row","col"\n1,1,2\n2,3,1',
        "# depot\tcol\trow\n7\t2\t1\n8\t1\t3",
        "name,row,col\n#1 Main St,1,2\n#2,3,1\n#old,0,0\n# older,0,0",
        "row,col,2020 population\n1,2,500\n3,1,600",
        "row,col,# of people\n1,2,500\n3,1,600",
        "row,col # x, y\n1,2\n3,1",
        '"name of\nthe site",row,col\n"12 Main St,\nSpringfield, IL",1,2\nb,3,1',
        "".join(f"column {n}," for n in range(498)) + f"row,col\n{'9,' * 498}1,2\n{',' * 498}3,1",
        "x,y\n2,1\n1,3",
        "x,y,row,col\n0.5,9,1,2\n0.7,9,3,1",
        ",row,col\n17,1,2\n4,3,1",
        "# a note\n" * 3000 + "# col row\n2 1\n1 3",
    ],
    ids=lambda text: text[:20],
)
def test_seeds(run, text):
    assert run("grow --shape 4 4 --size 1", text)[:2] == (0, "0 0 0 0\n0 0 1 0\n0 0 0 0\n0 2 0 0\n")


@pytest.mark.parametrize(
    "text",
    [
        '"","id","east"\n"1",1,2\n"2",2,NA',
        "Piece #,north,east\n1,,2\n2,,",
        'id,"a;b",east\n1,x,2\n2,y,',
        "#,north,east\n1,NA,2\n2,nan,NA",
    ],
)
def test_links(run, text):
    assert run("locate --grid", text)[:2] == (0, "1 2\n")


@pytest.mark.parametrize(
    ("text", "flags", "shape"),
    [
        (",10,10.5,11\n50.5,5,7,1\n50,3,0,2\n49.5,9,1,5", "--header --index", (3, 3)),
        ("0,5,7\n1,3,0\n2,9,1", "--index", (3, 2)),
        ('"1",5,7\n"2",3,0\n"3",9,1', "--index", (3, 2)),
        ("1 2 3\n5 7 1\n3 0 2", "--header", (2, 3)),
        ("0;2,5;5;7,5;10\n3;1;4;1;5\n9;2;6;5;3", "--header", (2, 5)),
    ],
)
def test_labels_draw_a_warning_that_the_flags_settle(run, text, flags, shape):
    line = f"{ONES} --nodata nan"
    status, as_data, warning = run(line, text)
    assert (status, f"pass {flags.replace(' ', ' and ')} or" in warning) == (0, True)
    _, out, messages = run(f"{line} {flags}", text)
    assert (shape_of(out), "warning" in messages) == (shape, False)
    _, out, messages = run(f"{line} {flags.replace('--', '--no-')}", text)
    assert (out, "warning" in messages) == (as_data, False)


@pytest.mark.parametrize(
    "text",
    ["1 2 3\n4 5 6\n7 8 9", "3\n1 2 3\n5 7 1\n3 0 2", "0,1\n1,1", "1 2 3 4\n2 3 4 5\n3 4 5 6"],
)
def test_data_that_only_resembles_labels(run, text):
    assert "warning" not in run(ONES, text)[2]


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("cut", ",0,1\n0,5,7\n1,3,9"),
        ("cut", '"","V1","V2"\n"1",5,7\n"2",3,9'),
        ("cut", "\ta\tb\nfirst row\t5\t7\nnext\t3\t9"),
        ("cut --header --index", '"V1" "V2"\n"1" 5 7\n"2" 3 9'),
        ("cut --header", '# a note\n"a\nb",c\n5,7\n3,9'),
        ("cut --index", "a,5,7\nb,3,9"),
    ],
)
def test_labelled_grids(run, line, text):
    assert run(line, text) == (0, "11\n22\n", "")


@pytest.mark.parametrize(
    ("flags", "text", "answer", "weight", "warning"),
    [
        ("", "1,NA\n2,4", "1 0\n1 1\n", "7", ""),
        ("--nodata NA", ",0,1\n0,1,NA\n1,,4\n2,1,1", "0 0\n0 1\n1 1\n", "6", ""),
        ("", "1,5;2,125\n3,5;4", "1 1\n1 1\n", "11.125", ""),
        ("", "1,5\t2,125\n3,5\t4", "1 1\n1 1\n", "11.125", ""),
        ("", "1.500\t200\n35\t1.750", "1 1\n1 1\n", "238.25", "1.500 may be 1500"),
        ("", "1.500\t200\n35\t0.750", "1 1\n1 1\n", "237.25", ""),
        ("", "5,7,1\n,,\n3,0,2", "1 1 1\n1 1 1\n", "18", "line 2, column 1: this row is empty"),
        ("", ",,\n5,7,1\n3,0,2", "1 1 1\n1 1 1\n", "18", "--nodata nan"),
    ],
)
def test_rasters(run, flags, text, answer, weight, warning):
    status, out, messages = run(f"{ONES} --islands drop {flags}", text)
    assert (status, out, float(messages.split()[-2])) == (
        0,
        answer,
        pytest.approx(float(weight), 0.01),
    )
    assert warning in messages if warning else "warning" not in messages


def test_an_index_with_no_header_is_warned_of(run):
    assert "counts the rows" in run("grow --shape 3 4", "0,1,1\n1,2,3\n2,1,2")[2]


@pytest.mark.parametrize(
    ("line", "text", "message"),
    [
        (ONES, "1,5;2.125\n3,5;4", "line 1, column 5: this may be thousands"),
        (ONES, "1,500\t200\n35\t1,750", "may be thousands"),
        (ONES, "V1,V2\n5,7\n3,0", "--header"),
        (ONES, "5,,1\n3,0,2", "--nodata nan"),
        ("cut --header", "#,1\n5,7\n3,9", "may be the header"),
        ("fill", "0", "at least 1"),
        ("cut", "1,NA\n2,4", "NA is a missing value"),
        ("grow --shape 4 4", 'name,row,col\n",1,2\n",3,1', "line 2, column 1: this quote"),
        ("grow --shape 4 4", 'name,row,col\n"a,1,2\nb,3,1', "line 2, column 1: this quote"),
        ("grow --shape 4 4", "lon,lat\n1,2", "georeferenced"),
        *(
            (command, "," * 5000 + f'"{"x" * 140_000}"\n1,2\n', "line 1")
            for command in ("fill", "cut", "locate", f"{ONES} --nodata nan", "grow --shape 2 2")
        ),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(run, line, text, message):
    status, out, messages = run(line, text)
    assert (status, out, message in messages, len(messages) < 500) == (1, "", True, True)
