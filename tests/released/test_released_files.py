"""Files that the releases wrote still open whole, and today's files still suit their readers.

Text is given as it was written. A binary file is made anew, with its format's own library and
the contents that it had.
"""

import json
import warnings
from pathlib import Path

import numpy as np
import pytest

import gridfast.cli
from gridfast import io

GRID = [[1, 1, 2], [0, 3, 2]]
# Both releases wrote these with io.write_NAME: the array, its type in .npy, its text and its CSV.
PLAIN = {
    "diagonal": ([2, 3, 1], "<i4", "3\n2 3 1\n", "2,3,1\n"),
    "board": ([[2, 0, 0], [2, 3, 0], [3, 3, 1]], "<i4", "2\n2 3\n3 3 1\n", "2,0,0\n2,3,0\n3,3,1\n"),
    "weights": ([[1, 0, 1], [0, 0, 1]], "<i4", "2 3\nCDC\nDDC\n", "1,0,1\n0,0,1\n"),
    "labels": ([[1, 1, 2], [1, 2, 2]], "<i4", "112\n122\n", "1,1,2\n1,2,2\n"),
    "links": (
        [[-1, -1, -1, 2], [-1, -1, 1, -1]],
        "<i4",
        "1 2\n-1 -1 -1 2\n-1 -1 1 -1\n",
        "north,south,west,east\n-1,-1,-1,2\n-1,-1,1,-1\n",
    ),
    "grid": (GRID, "<i8", "1 1 2\n0 3 2\n", "1,1,2\n0,3,2\n"),
}

# The rest is of release 0.2.0. Its maps show GRID in cells of 100 m, in UTM zone 33N.
INPUTS = {
    "people.txt": "1 2 1\n0 3 2\n",  # 3 in each region, so rebalance has nothing to move
    "tiles.csv": "id,south,east\n1,3,2\n2,,\n3,,9\n",
}
TABLES = {
    "box-cut people.txt --parts 1 -o": (
        "box,row_start,row_stop,col_start,col_stop,weight\n1,0,2,0,3,9\n"
    ),
    "locate tiles.csv --conflicts drop -o": "id,group,row,col\n1,1,0,0\n2,1,0,1\n3,1,1,0\n",
    "locate tiles.csv --conflicts drop --dropped": "id,side,neighbour\n3,east,9\n",
}
ASC = (
    "ncols        3\nnrows        2\nxllcorner    500000.000000000000\n"
    "yllcorner    3999800.000000000000\ncellsize     100.000000000000\nNODATA_value 0\n"
    "1 1 2 \n0 3 2 \n"
)
PRJ = (
    'PROJCS["WGS_1984_UTM_Zone_33N",GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",'
    'SPHEROID["WGS_1984",6378137.0,298.257223563]],PRIMEM["Greenwich",0.0],'
    'UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],'
    'PARAMETER["False_Easting",500000.0],PARAMETER["False_Northing",0.0],'
    'PARAMETER["Central_Meridian",15.0],PARAMETER["Scale_Factor",0.9996],'
    'PARAMETER["Latitude_Of_Origin",0.0],UNIT["Meter",1.0]]'
)
# Each feature's properties, and its polygon's west, south, east and north.
FEATURES = [
    ({"label": 1, "cells": 2, "weight": 3}, [15.0, 36.1438165, 15.0022231, 36.1447181]),
    ({"label": 2, "cells": 2, "weight": 3}, [15.0022231, 36.1429149, 15.0033347, 36.1447181]),
    ({"label": 3, "cells": 1, "weight": 3}, [15.0011115, 36.1429149, 15.0022231, 36.1438165]),
]


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in INPUTS.items():
        Path(name).write_bytes(text.encode())


@pytest.fixture
def old_rasters():
    rasterio = pytest.importorskip("rasterio")
    place = {"crs": "EPSG:32633", "transform": rasterio.Affine(100, 0, 5e5, 0, -100, 4e6)}
    with rasterio.open("old.tif", "w", "GTiff", 3, 2, 1, dtype="int32", nodata=0, **place) as file:
        file.write(np.int32(GRID), 1)
    Path("old.asc").write_bytes(ASC.encode())
    Path("old.prj").write_bytes(PRJ.encode())


@pytest.fixture
def old_netcdf():
    wkt = pytest.importorskip("rasterio").CRS.from_epsg(32633).to_wkt()
    write_netcdf(
        "old.nc",
        labels=(("y", "x"), np.int32(GRID), {"grid_mapping": "crs"}),
        y=("y", [3999950.0, 3999850.0], {"standard_name": "projection_y_coordinate", "axis": "Y"}),
        x=(
            "x",
            5e5 + np.r_[50, 150, 250],
            {"standard_name": "projection_x_coordinate", "axis": "X"},
        ),
        crs=((), np.int32(0), {"crs_wkt": wkt, "spatial_ref": wkt}),
    )


def write_netcdf(name, **variables):
    xarray = pytest.importorskip("xarray")
    dataset = xarray.Dataset(variables, attrs={"Conventions": "CF-1.8"})
    dataset["labels"].attrs |= {"long_name": "region", "_FillValue": np.int32(0)}
    with warnings.catch_warnings(action="ignore"):  # netCDF4 may warn as it is imported
        pytest.importorskip("netCDF4")
    dataset.to_netcdf(name, encoding={axis: {"_FillValue": None} for axis in dataset.coords})


def todays_map(name):
    assert gridfast.cli.main(["rebalance", "old.tif", "--weights", "people.txt", "-o", name]) == 0
    return name


def place_of(path):
    with pytest.importorskip("rasterio").open(path) as file:
        return file.crs.to_epsg(), file.transform, file.nodata, file.dtypes, file.read().tolist()


@pytest.mark.parametrize("suffix", ["txt", "csv", "tsv", "npy"])
@pytest.mark.parametrize("kind", PLAIN)
def test_plain_files_are_read_and_written_alike(kind, suffix):
    array, dtype, text, csv = PLAIN[kind]
    old, new = Path(f"old.{suffix}"), Path(f"new.{suffix}")
    if suffix == "npy":
        np.save(old, np.array(array, dtype))
    else:
        old.write_bytes({"txt": text, "csv": csv, "tsv": csv.replace(",", "\t")}[suffix].encode())
    assert getattr(io, f"read_{kind}")(old).tolist() == array
    getattr(io, f"write_{kind}")(new, np.array(array, dtype))
    assert new.read_bytes() == old.read_bytes()


@pytest.mark.parametrize(("name", "separator"), [("new.csv", ","), ("new.tsv", "\t")])
@pytest.mark.parametrize("line", TABLES)
def test_tables_are_written_alike(line, name, separator):
    assert gridfast.cli.main([*line.split(), name]) == 0
    assert Path(name).read_bytes().decode() == TABLES[line].replace(",", separator)


def assert_opens_with_its_coordinates(name):
    assert io.read_grid(name).tolist() == GRID
    assert io.read_raster(name).tolist() == [[1, 1, 2], [None, 3, 2]]
    io.write_grid("copy.tif", GRID, like=name)
    assert place_of("copy.tif") == place_of("old.tif")


@pytest.mark.parametrize("suffix", ["tif", "asc"])
def test_rasters_are_read_and_written_alike(suffix, old_rasters):
    assert_opens_with_its_coordinates(f"old.{suffix}")
    assert place_of(todays_map(f"new.{suffix}")) == place_of(f"old.{suffix}")


def test_netcdf_is_read_and_written_alike(old_rasters, old_netcdf):
    assert_opens_with_its_coordinates("old.nc")
    old, new = map(pytest.importorskip("xarray").load_dataset, ["old.nc", todays_map("new.nc")])
    for name, variable in old.variables.items():
        assert new.variables[name].equals(variable)
        assert set(new[name].attrs) >= set(variable.attrs)


def test_volumes_open():
    np.save("old.npy", np.int64([GRID, GRID]))
    assert io.read_grid("old.npy").tolist() == [GRID, GRID]
    write_netcdf("old.nc", labels=(("layer", "y", "x"), np.int32([GRID, GRID])))
    assert io.read_grid("old.nc").tolist() == [GRID, GRID]


def test_geojson_has_the_same_features(old_rasters):
    features = json.loads(Path(todays_map("new.geojson")).read_text())["features"]
    for feature, (properties, bounds) in zip(features, FEATURES, strict=True):
        assert feature["properties"].items() >= properties.items()
        assert feature["geometry"]["type"] == "Polygon"
        [ring] = np.array(feature["geometry"]["coordinates"])
        # In degrees: a thousandth of a cell.
        assert [*ring.min(axis=0), *ring.max(axis=0)] == pytest.approx(bounds, abs=1e-6)
