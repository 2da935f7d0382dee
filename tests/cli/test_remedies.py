"""A message names its remedy as a flag in a command, and as a keyword in Python."""

from pathlib import Path

import pytest

import gridfast
from gridfast.cli import main

APART = "1 1 1 1 0 1 1 1\n"


@pytest.mark.parametrize(
    ("line", "text", "remedies"),
    [
        (
            "partition --nodata 0",
            APART,
            ["--islands drop", "--islands attach", "--islands split", "--bridges auto"],
        ),
        ("partition --nodata 0 --islands attach --parts 4", "1 1 1 1 0" + " 1" * 4, ["--bridges"]),
        ("grow --mask mask.txt", "0 0\n", ["--bridges auto"]),
        ("locate", "id,east\n1,7\n", ["--conflicts drop"]),
    ],
)
def test_a_command_names_flags(run, line, text, remedies):
    Path("mask.txt").write_text(APART)
    said = run(line, text)[2]
    assert all(remedy in said for remedy in remedies)
    assert "=" not in said


def test_python_names_keywords_after_a_command_has_failed(run):
    assert run("partition --nodata 0", APART)[0] == 1
    with pytest.raises(gridfast.GridError, match='pass islands="drop" to keep'):
        gridfast.partition([[1, 1, 1]], 1, mask=[[1, 0, 1]])


def test_a_file_name_that_looks_like_a_keyword_is_left_as_it_is(tmp_path, capsys):
    path = tmp_path / "zones parts=.txt"
    path.write_text("1 x\n")
    assert main(["partition", str(path)]) == 1
    assert str(path) in capsys.readouterr().err
