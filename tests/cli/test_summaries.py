"""What partition, grow and rebalance tell of their regions."""

from pathlib import Path

import pytest

ENDS = "0 0\n0 5\n"
PIECES = "the input had 1 region in pieces; if it was made with --bridges or --wrap"


def test_grow_gives_the_summary_of_partition(run):
    Path("w.txt").write_text("1 1 1 1 1 1\n")
    assert run("grow --weights w.txt", ENDS)[2] == run("partition w.txt")[2] != ""


@pytest.mark.parametrize(
    ("flags", "seeds", "imbalance"),
    [
        ("", "0 0 1\n0 5 4\n", "0.00%"),
        ("--shares 1,2", ENDS, "0.00%"),
        ("--size 2", "0 0\n0 1\n", "50.00%"),
        ("", "0 0\n0 2\n0 4\n0 5\n", "33.33%"),
    ],
)
def test_grow_measures_against_what_was_asked_for(run, flags, seeds, imbalance):
    assert f"imbalance {imbalance}\n" in run(f"grow --shape 1 6 {flags}", seeds)[2]


@pytest.mark.parametrize(
    ("flags", "last"),
    [
        ("--shape 1 6 --size 1", "in no region: 4 cells"),
        (
            "--weights w.txt --nodata -9 --size 4",
            "in no region: 3 cells, with 20.00% of the weight",
        ),
        ("--weights w.txt --inside 0 9 --size 1", "in no region: 3 cells"),
    ],
)
def test_grow_counts_what_it_leaves(run, flags, last):
    Path("w.txt").write_text("4 1 -9 0.5 0.5 4\n")
    assert run(f"grow {flags} --tolerance 0", ENDS)[2].splitlines()[-1] == last


def test_territories_that_cross_a_bridge_are_connected(run):
    Path("mask.txt").write_text("1 1 0 1\n")
    said = run("grow --mask mask.txt --bridges auto", "0 0\n")[2]
    assert said.startswith("1 region, all connected; ")


@pytest.mark.parametrize(
    "line", ["partition --islands attach", "partition --islands split", "rebalance"]
)
def test_attached_islets_are_no_failure(run, line):
    status, _, said = run(f"{line} --parts 1 --nodata 0", "1 0 1 1 1 0 1\n")
    assert status == 0
    assert said.startswith("1 region, all connected apart from 2 islets attached to 1 of them; ")
    assert [row.split()[-1] for row in said.splitlines()[1:3]] == ["islets", "2"]


@pytest.mark.parametrize(
    ("labels", "flags"), [("1 1 2 0 2", "--bridges auto"), ("1 2 2 1", "--wrap")]
)
def test_rebalance_counts_the_regions_that_were_in_pieces(run, labels, flags):
    assert PIECES in run("rebalance", labels)[2]
    assert "in pieces" not in run(f"rebalance {flags}", labels)[2]


def test_rebalance_counts_them_with_a_bridge_to_a_new_cell(run):
    Path("mask.txt").write_text("1 1 1 1 0 1\n")
    status, _, said = run("rebalance --mask mask.txt --bridges auto", "1 2 2 1 0 0\n")
    assert (status, PIECES in said) == (0, True)
