"""Frames follow the rules for files, and labelled or lazy arrays lose nothing on the way in."""

import numpy as np
import pytest
from raster_files import netcdf

from gridfast import GridError, assemble, grow, locate, measure, partition, snake_cut

pytestmark = pytest.mark.filterwarnings("ignore::gridfast.BalanceWarning")


@pytest.fixture(params=["pandas", "pandas with NaN", "polars", "pyarrow"])
def frame(request):
    library = pytest.importorskip(request.param.split()[0])
    if request.param == "pandas":
        return lambda columns: library.DataFrame({k: library.array(v) for k, v in columns.items()})
    return library.table if request.param == "pyarrow" else library.DataFrame


def test_links_go_by_name(frame):
    sides = {"north": [-1, -1], "south": [None, None], "east": [2, -1], "west": [None, 1]}
    assert assemble(frame(sides)).tolist() == [[1, 2]]
    assert assemble(frame({"": [0, 1]} | sides)).tolist() == [[1, 2]]
    shuffled = {"Piece #": [2, 1], "note": ["b", "a"]} | {k: v[::-1] for k, v in sides.items()}
    with pytest.warns(UserWarning, match="skipping the column 'note'"):
        assert assemble(frame(shuffled)).tolist() == [[1, 2]]
    for columns, message in [
        (sides | {"nr": [2, 1]}, "unknown column 'nr'"),
        (sides | {"up": [-1, -1]}, "two columns are named north"),
        (sides | {"id": [1, 1]}, "each once"),
        ({"": [1, 0]} | sides, "does not count the rows"),
        ({"east": [2, -1], "west": [-1, 1]}, "no column is named north or south"),
    ]:
        with pytest.raises(GridError, match=message):
            assemble(frame(columns))


def test_locate_takes_any_sides_and_ids(frame):
    links = frame({"top": [None, None, 0], "left": [None, 0, None]})
    assert locate(links, base=0).grid().tolist() == [[0, 1], [2, -1]]
    links = frame({"e": [None, 2**60 + 1], "id": [2**60 + 1, 7]})
    if hasattr(links, "iloc") and links["e"].dtype == float:
        links = links.assign(e=[-1, 2**60 + 1])  # NaN would have rounded the id
    assert locate(links).grid().tolist() == [[7, 2**60 + 1]]
    with pytest.raises(GridError, match="differs from ids"):
        locate(links, ids=[1, 2])


def test_ids_in_a_pandas_index():
    links = pytest.importorskip("pandas").DataFrame({"id": [2, 1], "e": [1, -1]}).set_index("id")
    assert locate(links).grid().tolist() == [[2, 1]]


def test_x_is_the_column(frame):
    for seeds in ({"x": [6], "y": [0]}, {"Column": [6], "Row": [0]}, {"a": [0], "b": [6]}):
        assert np.argwhere(grow((8, 8), frame(seeds), 1)).tolist() == [[0, 6]]
    with pytest.raises(GridError, match="longitudes"):
        grow((8, 8), frame({"lon": [6], "lat": [0]}), 1)


def test_an_empty_weight_is_outside(frame):
    assert partition(frame({"a": [1, 1], "b": [1, None]}), 1).tolist() == [[1, 1], [1, 0]]


HOLED = np.ma.masked_equal([[1, 1, 1, 99], [1, 1, 1, 99]], 99)


def test_a_netcdf_variable_keeps_its_mask(tmp_path):
    path = netcdf(tmp_path / "a.nc", {"v": ("y x", HOLED.data, {"_FillValue": 99})})
    with pytest.importorskip("netCDF4").Dataset(path) as file:
        assert np.array_equal(partition(file["v"], 2), partition(HOLED, 2))
        with pytest.raises(GridError, match="masked"):
            snake_cut([file["v"], file["v"]])


def test_a_dask_array_keeps_its_mask():
    lazy = pytest.importorskip("dask.array").from_array(HOLED, chunks=2)
    assert np.array_equal(partition(lazy, 2), partition(HOLED, 2))
    assert partition(np.ones((2, 4)), 1, mask=lazy > 0).tolist() == [[1, 1, 1, 0]] * 2


def test_dimensions_are_matched_by_name():
    xarray = pytest.importorskip("xarray")
    weights = xarray.DataArray(np.arange(9).reshape(3, 3), {"y": [0, 1, 2], "x": [0, 1, 2]})
    mask = weights.copy(data=np.tri(3, dtype=int))
    for other in (mask.T, mask[::-1], mask[:, ::-1].T):
        assert np.array_equal(partition(weights, 1, mask=other), mask)
        assert measure(other, weights).weights.tolist() == [(weights * mask).sum()]
    with pytest.raises(GridError, match="same names"):
        partition(weights, 1, mask=mask.T.rename(y="lat"))
