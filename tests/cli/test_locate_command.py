from pathlib import Path

import pytest

from gridfast.cli import main

# A square of four, where the south link of 20 is wrong and the east link of 40 names no piece.
TILES = "id,north,south,west,east\n10,,30,,20\n20,,10,10,\n30,10,,,40\n40,20,,30,77\n"


@pytest.fixture
def locate(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(flags, text=TILES):
        Path("tiles.csv").write_text(text)
        try:
            status = main(["locate", "tiles.csv", *flags.split()])
        except SystemExit as stop:
            status = stop.code
        assert Path("tiles.csv").read_text() == text
        return status, *capsys.readouterr()

    return run


def test_the_error_names_the_place_and_the_flag(locate):
    status, _, message = locate("")
    assert status == 1
    assert "line 5, column 11: the east link of piece 40 is 77" in message
    assert "--conflicts drop" in message


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.txt", ","), ("a.tsv", "\t")])
def test_dropped_links_are_counted_and_listed_by_id(locate, name, separator):
    found = locate(f"--conflicts drop --dropped {name} --grid")
    assert found == (0, "10 20\n30 40\n", "dropped 2 of 9 links\n")
    listed = "id,side,neighbour\n20,south,10\n40,east,77\n"
    assert Path(name).read_text() == listed.replace(",", separator)


def test_the_list_may_go_to_standard_output_and_be_empty(locate):
    found = locate("--conflicts drop --dropped - -o out.csv --base 0", "-1 -1 -1 1\n-1 -1 0 -1\n")
    assert found == (0, "id,side,neighbour\n", "dropped 0 of 2 links\n")


def test_dropping_most_links_is_a_warning(locate):
    status, _, message = locate("--conflicts drop", "-1 -1 -1 1\n-1 -1 0 -1\n")
    assert (status, "most links were dropped; check --base" in message) == (0, True)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--dropped a.csv", "needs --conflicts drop"),
        ("--conflicts drop --dropped a.png", "writes text"),
        ("--conflicts drop --dropped -", "a file of its own"),
        ("--conflicts drop --dropped ./a.csv -o a.csv", "a file of its own"),
        ("--conflicts drop --dropped tiles.csv", "a file of its own"),
    ],
)
def test_a_list_that_cannot_be_written_is_refused_first(locate, flags, cause):
    status, output, message = locate(flags)
    assert (status, output, cause in message) == (2, "", True)


NAMED = 'id,east,south\n"a,1",=b,\n=b,lost,c\nc,,\n'


def test_names_make_a_picture(run):
    pytest.importorskip("matplotlib")
    assert run("locate --conflicts drop -o a.png", NAMED)[0] == 0
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


def test_names(run):
    assert "line 3, column 1: the east link of piece =b is lost" in run("locate", NAMED)[2]
    status, out, _ = run("locate --conflicts drop --dropped d.csv", NAMED)
    assert (status, out) == (0, 'id,group,row,col\n"a,1",1,0,0\n\'=b,1,0,1\nc,1,1,1\n')
    assert Path("d.csv").read_text() == "id,side,neighbour\n'=b,east,lost\n"
    assert run("locate --conflicts drop --grid", NAMED)[1] == '"a,1",\'=b\n,c\n'
    assert "use .csv" in run("locate -o a.npy", NAMED)[2]
    assert "line 5, column 1: this row has 1 cell" in run("locate", NAMED + "d\n")[2]
    assert "line 5, column 1: this row's quotes" in run("locate", NAMED + '"d,,\n')[2]
