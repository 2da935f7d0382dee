import csv

import numpy as np
import pytest

import gridfast
from gridfast.cli import main


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "small.txt").write_text("1 1 1 1 -9\n1 1 1 1 -9\n")


def test_the_table_and_the_summary(capsys):
    assert main(["box-cut", "small.txt", "--nodata", "-9"]) == 0
    table, summary = capsys.readouterr()
    assert table == "box,row_start,row_stop,col_start,col_stop,weight\n1,0,2,0,2,4\n2,0,2,2,4,4\n"
    assert summary.startswith("2 boxes; the heaviest weighs 4, 0.00% above the mean")


def test_grid_writes_labels_as_text(capsys):
    assert main(["box-cut", "small.txt", "--nodata", "-9", "--grid"]) == 0
    assert capsys.readouterr().out == "1 1 2 2 0\n1 1 2 2 0\n"


@pytest.mark.parametrize("flags", [[], ["--aligned"]])
def test_a_volume_as_a_table_and_as_labels(flags):
    rng = np.random.default_rng(0)
    weights, mask = rng.random((6, 7, 8)), rng.random((6, 7, 8)) < 0.8
    np.save("weights.npy", weights)
    np.save("mask.npy", mask)
    line = ["box-cut", "weights.npy", "--mask", "mask.npy", "--parts", "5", "--outside", "0.5"]
    assert main([*line, *flags, "-o", "boxes.tsv"]) == main([*line, *flags, "-o", "out.npy"]) == 0
    boxes = gridfast.box_cut(weights, 5, mask=mask, outside=0.5, aligned=bool(flags))
    assert np.array_equal(np.load("out.npy"), boxes.grid())
    with open("boxes.tsv", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert [float(row["weight"]) for row in rows] == boxes.weights.tolist()
    for end in "start", "stop":
        listed = [[int(row[f"{axis}_{end}"]) for axis in ("layer", "row", "col")] for row in rows]
        assert listed == getattr(boxes, end).tolist()


def test_a_picture():
    image = pytest.importorskip("matplotlib.image")
    assert main(["box-cut", "small.txt", "--nodata", "-9", "-o", "boxes.png"]) == 0
    assert image.imread("boxes.png").std() > 0.1


def test_too_many_boxes_and_a_negative_outside(capsys):
    assert main(["box-cut", "small.txt", "--nodata", "-9", "--parts", "9"]) == 1
    assert "small.txt: 9 boxes do not fit on 8 inside cells" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="2"):
        main(["box-cut", "small.txt", "--outside", "-1"])
    assert "expected a weight from 0 up, not '-1'" in capsys.readouterr().err
