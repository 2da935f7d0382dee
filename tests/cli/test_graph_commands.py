from pathlib import Path

import pytest

PATH = "6 5 010\n3 2\n1 1 3\n1 2 4\n1 3 5\n1 4 6\n1 5\n"


def parts_in(text):
    return sorted([at for at, each in enumerate(text.split()) if each == part] for part in "01")


@pytest.mark.parametrize("name", ["a.graph", "A.MGRAPH", "x1.graph.info", "a.txt --graph"])
def test_parts_count_from_0(run, name):
    Path(name.split()[0]).write_text(PATH)
    assert run(f"partition {name} --strict -o a.graph.part.2")[0] == 0
    assert parts_in(Path("a.graph.part.2").read_text()) == [[0, 1], [2, 3, 4, 5]]


def test_other_outputs_hold_labels(run):
    assert run("partition --graph --parts 1 -o a.csv", PATH)[0] == 0
    assert Path("a.csv").read_text() == "label\n" + "1\n" * 6
    assert run("partition --graph --parts 1 -o a.npy", PATH)[0] == 0
    for name in "a.csv", "a.npy":
        assert run(f"rebalance --graph --labels {name}", PATH)[1] == "0\n" * 6


def test_several_weights(run):
    text = "4 3 010 2\n1 1 2\n1 1 1 3\n1 5 2 4\n1 5 3\n"
    status, out, said = run("partition --graph --no-connected --tolerance 0,0 --strict", text)
    assert (status, "weight 2" in said, "warning" in said) == (0, True, False)
    assert parts_in(out) in ([[0, 3], [1, 2]], [[0, 2], [1, 3]])
    assert "only partition balances several" in run("rebalance --graph --labels a", text)[2]


def test_files_of_a_number_for_each_vertex(run):
    Path("a.graph").write_text(PATH)
    Path("ones").write_text("1\n" * 6)
    Path("units").write_text("1 1 1 1 0 0\n")
    assert parts_in(run("partition a.graph --weights ones --strict")[1])[0] == [0, 1, 2]
    assert parts_in(run("partition ones --space a.graph --units units")[1])[1] == [4, 5]
    assert "one for each of the 6 cells" in run("partition a.graph --weights -", "1 2 3")[2]
    assert "line 1, column 3: -2 cannot" in run("partition a.graph --weights -", "1 -2 3 1 1 1")[2]


def test_rebalance_and_grow(run):
    Path("a.graph").write_text(PATH)
    Path("old.part").write_text("1\n1\n1\n1\n1\n0\n")
    for line in "a.graph --labels old.part", "old.part --space a.graph":
        assert run(f"rebalance {line} --strict")[1].split() == [*"110000"]
    assert run("partition a.graph --within old.part")[1].split() == [*"111110"]
    for seeds in "5\n0\n", "cell\n5\n0\n", "name,vertex\nb,5\na,0\n":
        assert run("grow --space a.graph --strict", seeds)[1].split() == [*"110000"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-o a.gpkg", "no places"),
        ("--wrap", "--wrap is for a raster"),
        ("--bridges auto", "--bridges is for"),
        ("-o b.graph", "cannot write .graph"),
    ],
)
def test_nothing_is_ignored(run, flags, message):
    if "gpkg" in flags:
        pytest.importorskip("pyogrio")
    status, _, said = run(f"partition --graph {flags}", PATH)
    assert (status > 0, message in said) == (True, True)


def test_no_name_after_a_file_is_ignored(run):
    Path("a.graph").write_text(PATH)
    Path("ones").write_text("1\n" * 6)
    assert "a graph has no 'x'" in run("partition a.graph:x --graph")[2]
    assert "ones: it has no column 'x'" in run("partition a.graph --weights ones:x")[2]


@pytest.mark.parametrize("title", ["label", "label of each vertex"])
def test_labels_below_a_title_may_share_a_line(run, title):
    Path("a.graph").write_text(PATH)
    out = run("rebalance a.graph --labels -", f"{title}\n0 0 1 1 1 1\n")[1]
    assert out.split() == [*"001111"]
