"""The checks of the drawn cases, on stand-ins for the jobs that each break one promise."""

import functools
import warnings

import numpy as np
import pytest
from region_cases.cases import Case
from region_cases.checking import check_case

import gridfast
from gridfast import BalanceWarning, GridError


def grid(text):
    """Rows of digits, with spaces between the rows."""
    return np.array([list(map(int, row)) for row in text.split()], np.int32)


def gives(text, *messages):
    def job(**_):
        for message in messages:
            warnings.warn(message, BalanceWarning, stacklevel=1)
        return grid(text)

    return job


def by(name, usual, **unusual):
    """A job whose result depends on one argument."""
    return lambda **given: unusual.get(f"at_{given.get(name)}", usual)()


def refuses(**_):
    raise GridError("no")


def missed(region, weight, count=2, island=None):
    cause = "; the island at cell (0, {}) weighs {}".format(*island) if island else ""
    return f"the balance is missed in {count} of 2 parts: part {region} weighs {weight}{cause}"


def like(case, **changes):
    return Case(case.job, case.arguments | changes)


def verdict(monkeypatch, case, job):
    monkeypatch.setattr(gridfast, case.job, functools.wraps(getattr(gridfast, case.job))(job))
    return check_case(case)


LINE = Case("partition", {"weights": np.ones((1, 8)), "parts": 2})
THIRDS = like(LINE, weights=np.ones((1, 12)), parts=3)
SQUARE = like(LINE, weights=np.ones((4, 4)), parts=4)
ISLES = like(LINE, mask=grid("11111011"), islands="split")
LOPSIDED = like(ISLES, mask=grid("11111101"))
SIZED = Case("grow", {"space": (1, 8), "seeds": [(0, 0), (0, 4)], "sizes": 3})
BOXED = like(SIZED, seeds=[(0, 0), (0, 2)])
SHARED = like(SIZED, sizes=None)
UNSEEDED = like(SHARED, space=grid("11111101"))
WEIGHED = like(SIZED, weights=np.ones((1, 8)), sizes=2)
SETTLED = Case("rebalance", {"labels": grid("11112222"), "weights": np.ones((1, 8))})
SKEWED = like(SETTLED, labels=grid("11222222"))
APART = like(SETTLED, labels=grid("11111102"))
SEEDED = like(SKEWED, seeds=[(0, 0), (0, 7)])
SWAPPED = like(SETTLED, seeds=[(0, 7), (0, 0)])
SHORT = "region 1 has 2 of 3 cells"
NO_SEED = "no seed lies in 1 piece, which leaves 1 cell at 0"

SOUND = [
    (LINE, gives("11122222"), "met"),
    (LINE, gives("11222222", missed(1, 2)), "warned"),
    (like(LINE, wrap=True), gives("11222211"), "met"),
    (like(LINE, bridges=[[(0, 1), (0, 6)]]), gives("11222211"), "met"),
    (like(LINE, tolerance=0.5), gives("11222222"), "met"),
    (like(LINE, parts=[1, 3]), gives("11222222"), "met"),
    (like(LINE, parts=9), refuses, "refused"),
    (SQUARE, gives("1122 1122 3344 3344"), "met"),
    (ISLES, gives("11222011"), "met"),
    (LOPSIDED, gives("11111102", missed(1, 6, island=(0, 6))), "warned"),
    (SIZED, gives("11102220"), "met"),
    (BOXED, gives("11222000", SHORT), "warned"),
    (UNSEEDED, gives("11122200", NO_SEED), "warned"),
    (WEIGHED, gives("11102000"), "met"),
    (SKEWED, gives("11122222"), "met"),
    (SEEDED, gives("11112222"), "met"),
    (SWAPPED, gives("22221111"), "met"),
    (like(SKEWED, seeds=[(0, 0), (0, 2)]), gives("11222222", missed(1, 2)), "warned"),
    (like(SEEDED, style="short"), refuses, "refused"),
]

BROKEN = [
    (LINE, refuses, "good input is refused"),
    (like(LINE, parts=9), gives("12345678"), "bad input is not refused"),
    (like(ISLES, islands="error"), gives("11122022"), "bad input is not refused"),
    (LINE, gives("1111 2222"), "another shape"),
    (LINE, lambda **_: grid("11112222").astype("i8"), "not int32"),
    (LINE, lambda **_: np.ma.array(grid("11112222")), "not a plain array"),
    (LINE, lambda **_: grid("22221111")[:, ::-1], "not in C order"),
    (LINE, lambda **_: -grid("11112222"), "negative"),
    (LINE, lambda **_: np.log(-np.ones(1)), "stray warning"),
    (like(LINE, weights=np.ones((1, 8))), lambda weights, **_: weights.fill(2), "changes its"),
    (LINE, gives("11102222"), "do not cover just the space"),
    (LINE, gives("11111111"), "a region is empty"),
    (LINE, gives("11222211"), "in pieces"),
    (like(LINE, wrap=(True, False)), gives("11222211"), "in pieces"),
    (like(SQUARE, parts=2), gives("1122 1122 2211 2211"), "in pieces"),
    (LINE, gives("11222222"), "missed in silence"),
    (like(LINE, parts=[1, 3]), gives("11112222"), "missed in silence"),
    (like(LINE, weights=grid("33331111")), gives("11112222"), "missed in silence"),
    (LINE, gives("11122222", missed(1, 3)), "balanced regions come with a warning"),
    (LINE, gives("11222222", missed(1, 2), missed(1, 2)), "several warnings"),
    (LINE, gives("11222222", "missed"), "names no region"),
    (LINE, gives("11222222", missed(1, 2, count=1)), "a wrong count"),
    (LINE, gives("11222222", missed(1, 3)), "a wrong weight"),
    (THIRDS, gives("122222233333", missed(2, 6)), "another region is further out"),
    (SQUARE, gives("1111 2222 3333 4444"), "lattice"),
    (LINE, by("workers", gives("11112222"), at_3=gives("11122222")), "should not.*workers"),
    (
        like(LINE, style="round"),
        by("style", gives("11222222", missed(1, 2)), at_short=gives("11112222")),
        "round parts miss",
    ),
    (ISLES, gives("11122012"), "in pieces"),
    (like(ISLES, islands="drop"), gives("11122022"), "just the largest piece"),
    (like(ISLES, islands="drop"), gives("11221000"), "not one piece of the largest"),
    (like(ISLES, islands="attach"), gives("11111022"), "not one piece of the largest"),
    (LOPSIDED, gives("11111102", missed(1, 6)), "names no island"),
    (LOPSIDED, gives("11111102", missed(1, 6, island=(6, 6))), "names a cell outside"),
    (LOPSIDED, gives("11111102", missed(1, 6, island=(7, 6))), "wrong weight of an island"),
    (like(SIZED, sizes=5), gives("11112222"), "bad input is not refused"),
    (like(WEIGHED, sizes=5), gives("11112222"), "bad input is not refused"),
    (like(SIZED, space=grid("11111101")), gives("11102220"), "leaves the space"),
    (SIZED, gives("22201110"), "lacks its seed"),
    (SIZED, gives("11012220"), "in pieces"),
    (SIZED, gives("11102222"), "above its size"),
    (BOXED, gives("11222000"), "short in silence"),
    (BOXED, gives("11222000", SHORT, SHORT), "several warnings"),
    (BOXED, gives("11222000", "short"), "names no region"),
    (BOXED, gives("11222000", f"{SHORT}; also 2"), "a full region is called short"),
    (BOXED, gives("11222000", "region 1 has 1 of 2 cells"), "a wrong count of cells"),
    (BOXED, gives("11222000", "region 1 has 2 of 4 cells"), "a wrong size"),
    (SIZED, gives("11002220", SHORT), "not boxed in"),
    (SHARED, gives("11122222"), "short in silence"),
    (SHARED, gives("11112220"), "not all given out"),
    (UNSEEDED, gives("11122200"), "pieces with no seed"),
    (WEIGHED, gives("11112200"), "missed in silence"),
    (WEIGHED, gives("11112200", missed(1, 4, count=1)), "above its size"),
    (SIZED, by("tolerance", gives("11122200"), at_None=gives("11102220")), "should not.*tolerance"),
    (like(SETTLED, labels=grid("11113333")), gives("11122333"), "bad input is not refused"),
    (SETTLED, lambda labels, **_: labels, "shares memory"),
    (SETTLED, gives("11122222"), "balanced labels are changed"),
    (SKEWED, gives("11222211"), "in pieces"),
    (SKEWED, gives("11222222"), "missed in silence"),
    (SKEWED, gives("11222222", missed(1, 2)), "a fresh partition meets it"),
    (SKEWED, gives("22111111", missed(2, 2)), "only swap their numbers"),
    (SWAPPED, gives("11112222"), "lacks its seed"),
    (like(SETTLED, seeds=[(0, 0), (0, 7)]), gives("11122222"), "balanced labels are changed"),
    (like(SEEDED, style="short"), gives("11112222"), "bad input is not refused"),
    (like(SKEWED, seeds=[(0, 0)]), gives("11112222"), "bad input is not refused"),
    (SEEDED, by("style", gives("11112222"), at_round=gives("11122222")), "should not.*style"),
    (APART, gives("11111102", missed(1, 6)), "names no island"),
    (SKEWED, lambda labels, **_: grid("11112222" if labels[0, 2] > 1 else "11122222"), "second"),
]


@pytest.mark.parametrize(("case", "job", "expected"), SOUND)
def test_a_sound_result_passes(monkeypatch, case, job, expected):
    assert verdict(monkeypatch, case, job) == expected


@pytest.mark.parametrize(("case", "job", "complaint"), BROKEN)
def test_a_broken_promise_is_caught(monkeypatch, case, job, complaint):
    with pytest.raises(AssertionError, match=complaint):
        verdict(monkeypatch, case, job)


def test_a_result_that_varies_is_caught(monkeypatch):
    results = iter(["11112222", "11122222", "11122222"])
    with pytest.raises(AssertionError, match="the same call gives another result"):
        verdict(monkeypatch, LINE, lambda **_: grid(next(results)))


def test_bridges_that_leave_pieces_are_caught(monkeypatch):
    monkeypatch.setattr("region_cases.ground.find_bridges", lambda *_, **__: [])
    with pytest.raises(AssertionError, match="leave the space in pieces"):
        verdict(monkeypatch, like(ISLES, bridges="auto"), gives("11122022"))
