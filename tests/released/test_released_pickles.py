"""What releases 0.1.0 and 0.2.0 pickled still opens whole."""

import base64
import pickle
import zlib
from operator import attrgetter

import pytest

import gridfast

# A batch's GridError, a BalanceWarning, a Measurement and a Placement, as 0.1.0 pickled them.
FIRST = b"""
eNp1k2lT1EAQhncX5IgXnngbD3RRQcD7xAtRIojjFQ9ck+ywiebYN5mIq0WVfgDkJ+g/8lfp9CSpxaLMh90k0/08PT2db5U5lKpO
I/bq81YitEl5MxHHUayhbH4tlUq2JRxX9wQP9JGrunC5zmWc7nvhRz2a15sed7g+qnuJPnZGt1OhQhb4upAxChkavab7kWMJrjd9
y+FJtpjo83EU6F7oREHT53KVchNUltDB0LmIDVWzU9ZCVaDLKJld8iHLRLdRNirL6DE3yHdZWq9RVuFUKDSjsoKNRkW9obqwaeqP
vFaweRlbUru99TuWb4UOf2nFoRc2NGxVmsBLEl5H3xK2MWxvR09LehrzgIdCw47B79i5iF1VleJbNvcT7HbCNGi2hmtOFPPhIPWF
Z8Wx1dJqMXeiMBFx6sjc/ixMC+vZKvYYpSXsdWRanTuJxkO60bDPLNNxYH/uEF44igPLOMhwaAWHGfQqtWIJR3JgXbSaMu+oWaHW
ncex1R8rOM4wUDU6FOs6TszMzKhuqB+jJHDSXnX3mT1ylSIoE1VXWgYZTgmctlWbHe7L/Z1x+11V65ArCxhmOJsXMOLmzssYJecY
wznpdNfbzitbX26iqyP/xwWyXmS4JHDZNrvV4XkNVyS4Univkvcaw/Xce8M991/cTcKNM9wSuG273QXiDiHuMtzLERNtRDlPLVC4
T4hJhgcCD23VIjtK6dRamJLz1Us7DuxsiGBMjv/+SdcvVXstEVYsa39UiKdJPMPwWIlpgmfdgUJdWqOmHeAJqRnDU4Fn9tqZnaWv
KJvB53IGXyziZdWklDhagFnIXpHsNcObfJdvM1XPGhXmSPGOoSbw3lYIJ/JhFQibEA5DPUfwfxHULMwTosHgCnjZoDTiKG3iQwH5
SBCfIcghYRtSLiARQZoMEIht9dHWvHqCpGAIYqQMn3LGQvvEuvNieos9fSZWi+GLwFfZNj78F41ibMA=
"""


# A dict of pickles by 0.2.0. Each test names the calls that made its own. One whose name ends in
# "used" was pickled after every attribute was read, so it holds what was cached too.
SECOND = b"""
eNrtnc9vHEkVx6e7Z+xxYnudH5uEgFDvzZHMYAcOaBdpo7FWWTMbK1qxihASo56Z8nSTnu5R/4hjYKVFim0s+oCUWs7cOHBA4sCB
CwduHLghjiC4IP4HBK+qunp6ftmzViDS6vtRkumuevX61XuvqrpzeZ9UP/2HaVQEH/PNrNYJn7OYN/9ETZ9UP/2D6qlk9X7k9Q6c
OOFZrSlFXvJ7P+ZySJw4EbXfCtLB8KjR7oYRawxSP/GcKHKOeLbajlg3DOIkSrsJjctqUpJny0FPibzkrcox3zU6/JR/yDdbRsts
mSfcXclqveRoyMQg0/sGP/uJ6rcy45t8f3//W/8h5D+tSsI7Z7t2ZQ5W/stJLKvGSTjkbt29Kh7rro0/9E1SY0wM0/fVsprlQ+b1
3SSepYlurmfmQclk99YsgzdyvQ/Ub/2B0tz2gtjrsRmajVb1ROru7JTd8aOZ7qgaFcMQGtNOg2dXZGztNGY93vySKQN8zUSAPw8B
zpZi3+tS1LJ6J/UoNAFd1mSbdH7L2Beq3Hfo0pKXJ+qmaLda1bz9hMt0uabSJTywHftZ6KcDxps/V9vCT1/XtmC0rMtkzZ15WXNu
tqiHUbbcMSeyxFwwS4xjOb4+nlXzY2+Kv6efIfpGaXnXXMcPaev+mYrRsY7RbR2jhnjwkHWThpLMau/L3yJkSxSknsihVxqz6vFl
1rmZu9vI3W3lv/o6d2UnTIPeLNfXlOs3K3NCp0OyVA4NOYD5/ix1S0rd9qQac2If0eqWS2rV5it8bnsJG1CIfqNC9MuLQ7TU3pND
ZIz2P6bl3R44w6EX9Llb+T8GcP1/HcA1d0N6/Ho5gHcvHcApdUtK3SUDGJ9wEcSrA+bEacQGLEh480kso/hBPL0ZXn1UEhyFx3c6
zH/V4bGm1tfXLw7Pqg7LCyt3XW1e6lvqqPMuPOqmtkljwW3SWvQwzffxjfwwreS/d9ShujT0mDgCZz/gLRpunGdgXaaiEx3xVjVb
8QYdx3cCOj4fvvu3PMDLbXmmxXw/q7WjlI7YTXVcnwm7Zx0g+etGXWeaeNC0XFVtLhuV0vKozpW2lPRUBB+9sKaEHx1b8nVi66z5
i2FlQQr3TlCfcPui4wAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAPDZufNgdvt9WcYxUdWHN0qlNvOS1X9MZL3N3ydKHPU2UW8T9TYBAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAADwSrio3ma20u6zcMCS6GhWLUdZVPGts93tefrNiXsr/51TTrHQ
Z0yMNybG6/vqAvq2puz757sTZk14oS5nf8qzK4EolNkJ02hmKcuWpcx9f9LcSbNfWOP35px28VhZ4vR2ucRpeGA79rPQTweMN5+Y
stLpB7mK11Xp1LxMpdO6rpN5fpVTc9EqpxuTfr6ouqmpio/OHje/ZqkedlGtUmO8VumfP5LMrFVqCrWn/OzsbFa10oquVjonsWuq
7uhNbczFlUp1XVMtXZ5Cy9zPK+uuDH2nq/Kn+XdDJtpfjOlEW3lciBVpZkXh4SvOsdplcuxmpRSksUBZ3dDnF/tyKsC1fhSmw3NG
GqWnjWV4te314jkDF0rwzSu5IXpWX85/N8vblaETvxeFwyHrnVv+1sqNLLaa9SLmeS3l76gdZt9E4D+vgadjvXPUvmh6i+8uug6y
PpJrueQJz+rkirYMpPtVmW9vjvLt0EvcME1s4azmY7XfvPf69pvLnWmVBVLNVP6pL5ZeZWljPKValfOCPX5sSG/XWBSFEd/9Lbn2
V5UZrn1Il+9JGZrxw/zofNsWZ7O9ub1l79yzvdj+ys6W3aFI5f32II0Tu8PsAy/wEmY7Qc8OwsQOWN9JvGeMH5NFIkp1J+qnMnCj
YzmreUGPPae5tAxKkCopGNDRqI/fe1nN94KndKG2JzkB2wts1dqsqzz594WT+WHHSbquLdTb22/bictsej9KpB7xTiWfZ++I6d1X
sxMih2xK5L7ywDu2H3Ydmq1M4Fh1xvZBFA7IvG44GPqMepWZMxyQT6s0/UrLOtUOoMhqD+SLtk7vE1VhMRdvCi0zqwrbuEy+U36i
TuzlQycKvKDPd39ATglnOGW9qV5InuSC5Jm9HTtifS8M7AMR5tgNo4Q8ED5nPeHozpEdkiuiXIiyIZfesV0npn/JM1+z1dubmCeZ
sRSxISnhu/8iK/6qrVjXVjQ6LOi6JPahEitW8XLiDcgo2itp+t+W16Ul/v2ww2lJpcJ56nGtHp1XR7RrBO1YrG9aEg8fbOSP2xAx
8HzWK/XlpqSdY/IVGckcykBazVZ3mJJWx959/BElTjfssfbQScjGurDQ6fiMLp+xKBYeIHOy2n46eEwbiHW/sc1j9bp0kAbdRAo0
f1eTafnrmnqgin0cs4HUdKfwRJs9d7pJo+hyDQrImvRPQ9jvRCQ+5bhl3UXCyxSotnTKF0Za81A1dJ9bJ8n1rsu6T0fPKumVPerh
N5TUgef77STynKAvzFrN1sZbSPINJRkHzlOmnrKarYzuXnL3jezm5EyFFuqg4au0W/TaHervU5bPtD7vc2+R+LU+C1hEC67R85x+
GDi+aNNjdCdFqegWUy4GqdXm3tXrjjo3ik46daiVie5lfS0mWAjob4G7xaocG198Ytwd7WskUO2rU2l6ZrLDvScOItfxQ5r+7ZGQ
F8RDRq5SPe6WyAgvbETMIXeFTtQrT5w62qKHvk5LAsI6PaTwh7udrY23iChoMaFRiKyM7oQDdXf+2UgCV8v3ZdtyF2/nlhR+LnRo
L2odI1cWIhHNiUUjkfxeBEOLFM7ezlbHGnI9hxHtoNpR18ccJbvoy7gsIlKrGDXy1V62PtGUT1W1Km/tZVdKt7mRqkX7ay9bHWsY
MzL32J62aJSahUgx271sbbyFxJbUETSWPaqpceB0nR5l9HfFFpH/98HYItNZpvvc770UX3z0ZeqJPYxnX5xO21Gv64j8HvphMpbf
WqnscHtCY8T0J/AsjaNet0/S1yN2wCLa5FhpmxrFsOhVW9XtkfTEdvVU7jA3Rv2lTeqpe/2leO++Mbk1yV7qSxv057/LBxlP
"""


def stored(name):
    return pickle.loads(pickle.loads(zlib.decompress(base64.b64decode(SECOND)))[name])


def lists(result, names):
    return [getattr(result, name).tolist() for name in names.split()]


def test_the_pickles_of_the_first_release():
    error, warning, found, placement = pickle.loads(zlib.decompress(base64.b64decode(FIRST)))
    assert str(error).startswith("batch item 0: the east link of piece 1 is 2")
    assert (error.item, error.pieces) == (0, (1, 2))
    assert error.links == ((1, "east", 2), (2, "west", -1))
    assert (type(warning), str(warning)) == (gridfast.BalanceWarning, "missed")
    arrays = found.labels, found.cells, found.weights, found.pieces
    assert [array.tolist() for array in arrays] == [[1, 2], [2, 3], [2, 3], [1, 2]]
    assert (found.boundary, found.imbalance) == (2, 0.2)
    assert str(found).startswith("2 regions, 1 not connected")
    arrays = placement.row, placement.col, placement.group
    assert [array.tolist() for array in arrays] == [[0, 0], [0, 1], [1, 1]]
    assert placement.grid().tolist() == [[7, 9]]
    assert (placement.dropped.shape, placement.dropped.dtype) == ((0, 2), "int32")


@pytest.mark.parametrize("name", ["boxes", "boxes used"])
def test_boxes(name):
    """box_cut([[1, 9, 1, 3]], 2, mask=[[1, 0, 1, 1]], outside=0.5)"""
    boxes = stored(name)
    assert (type(boxes), len(boxes)) == (gridfast.Boxes, 2)
    assert lists(boxes, "start stop weights") == [[[0, 0], [0, 3]], [[1, 3], [1, 4]], [2.5, 3]]
    assert boxes.slices == ((slice(0, 1), slice(0, 3)), (slice(0, 1), slice(3, 4)))
    assert boxes.grid().tolist() == [[1, 0, 1, 2]]


def test_boxes_of_a_whole_volume():
    """box_cut(ones((2, 1, 2), int), 1)"""
    boxes = stored("boxes of a volume")
    assert lists(boxes, "start stop weights") == [[[0, 0, 0]], [[2, 1, 2]], [4]]
    assert boxes.grid().tolist() == [[[1, 1]], [[1, 1]]]


def test_halos():
    """halos([[1, 1, 2, 2], [1, 0, 3, 3]]), and its items()"""
    halos, expected = stored("halos"), {(1, 2): [1], (2, 1): [2], (2, 3): [2, 3], (3, 2): [6, 7]}
    assert type(halos) is type(gridfast.halos([[1, 2]]))
    assert (len(halos), (1, 3) in halos) == (4, False)
    assert {pair: halos[pair].tolist() for pair in halos} == expected
    for items in halos.items(), stored("halo items"):
        assert {pair: cells.tolist() for pair, cells in items} == expected


@pytest.mark.parametrize("name", ["measurement", "measurement used"])
def test_a_measurement(name):
    """measure([[1, 1, 2, 900]], [[1, 3, 2, 6.0]], wrap=True, bridges=[[(0, 0), (0, 2)]])"""
    found = stored(name)
    assert type(found) is gridfast.Measurement
    assert lists(found, "labels cells weights") == [[1, 2, 900], [2, 1, 1], [4, 2, 6]]
    assert (found.pieces.tolist(), found.boundary, found.imbalance) == ([1, 1, 1], 4, 0.5)
    assert lists(found, "start stop") == [[[0, 0], [0, 2], [0, 3]], [[1, 2], [1, 3], [1, 4]]]
    assert found.centres.tolist() == [[0, 0.75], [0, 2], [0, 3]]
    assert found.neighbours.tolist() == [[1, 2, 2], [1, 900, 1], [2, 900, 1]]
    assert str(found).startswith("3 regions, all connected; boundary 4; imbalance 50.00%")


def test_a_measurement_of_a_volume_without_weights():
    """measure([[[1, 2]], [[1, 0]]])"""
    found = stored("measurement of a volume")
    assert lists(found, "weights centres") == [[2, 1], [[0.5, 0, 0], [0, 0, 1]]]
    assert lists(found, "stop neighbours") == [[[2, 1, 1], [1, 1, 2]], [[1, 2, 1]]]


@pytest.mark.parametrize("name", ["placement", "placement used"])
def test_a_placement(name):
    """locate of a square and a lone piece, with ids, one wrong link and conflicts="drop"."""
    found = stored(name)
    assert type(found) is gridfast.Placement
    assert lists(found, "row col group") == [[0, 0, 1, 1, 0], [0, 1, 0, 1, 0], [1, 1, 1, 1, 2]]
    assert found.dropped.tolist() == [[3, 1]]
    assert (found.grid().tolist(), found.grid(2).tolist()) == ([[10, 20], [30, 40]], [[2**40]])


def test_a_placement_without_ids():
    """locate([[-1, -1, 1, -1], [-1, -1, -1, 0]], base=0)"""
    assert stored("placement without ids").grid().tolist() == [[1, 0]]


def test_errors_and_warnings():
    """From partition([[1, -1]], 2), a batch of one bad table, and a grow with blocked seeds."""
    error = stored("error")
    assert (type(error), error.argument, error.index) == (gridfast.GridError, "weights", (0, 1))
    assert "cell (0, 1) is -1" in str(error)
    error = stored("error in links")
    assert (error.argument, error.index, error.item, error.pieces) == (
        "links",
        (0, 0, 3),
        0,
        (1, 2),
    )
    assert error.links == ((1, "east", 2), (2, "west", -1))
    warning = stored("warning")
    assert type(warning) is gridfast.BalanceWarning
    assert "region 1" in str(warning)


def test_a_report():
    timing = gridfast.bench.Timing("cut", 100, 4.0, 2.0)
    report = gridfast.bench.Report((timing,), 3, "a CPU", "portable", {"NumPy": "2.0"})
    assert stored("report") == report
    assert (str(stored("report")), stored("report").as_dict()) == (str(report), report.as_dict())


def test_functions():
    """A task queue stores a function by its module and name."""
    functions = stored("functions")
    assert len(functions) == 38
    for name, function in functions.items():
        assert function is attrgetter(name)(gridfast)
