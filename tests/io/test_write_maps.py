"""Whatever is written lies on the file that it is like, as GDAL, netCDF4 and Shapely see it."""

import io
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from raster_files import DEGREES, LONLAT, METRES, UTM, axes, centres, geotiff, netcdf, sampled

from gridfast import GridError
from gridfast.io import read_grid, write_grid

rasterio = pytest.importorskip("rasterio")
netCDF4 = pytest.importorskip("netCDF4")
shapely = pytest.importorskip("shapely")
pytest.importorskip("xarray")

LABELS = np.int32([[1, 1, 1, 2, 0], [1, 3, 1, 2, 4], [1, 1, 1, 4, 2], [0, 5, 5, 5, 5]])
LAT, LON = np.arange(4) - 1.5, np.arange(5) * 2 + 10.0
SOUTH_FIRST = (2, 0, 9, 0, 1, -2)


def labels_at(path, points):
    """By a test of each point against each polygon, which must be valid and wound the right way."""
    found = np.zeros(len(points), int)
    for feature in json.loads(path.read_text())["features"]:
        shape, label = shapely.geometry.shape(feature["geometry"]), feature["properties"]["label"]
        assert shapely.is_valid_reason(shape) == "Valid Geometry"
        for part in shapely.get_parts(shape):
            assert part.exterior.is_ccw
            assert not any(hole.is_ccw for hole in part.interiors)
        found += label * shapely.intersects_xy(shape, *np.transpose(points))
    return found.tolist()


@pytest.mark.parametrize("suffix", ["tif", "asc", "nc", "geojson"])
@pytest.mark.parametrize(
    ("transform", "crs"), [(DEGREES, LONLAT), (METRES, UTM), ((2, 0, 9, 0, 2, -2), LONLAT)]
)
def test_like_a_geotiff(suffix, transform, crs, tmp_path):
    like, out = geotiff(tmp_path / "like.tif", LABELS, transform, crs), tmp_path / f"out.{suffix}"
    write_grid(out, LABELS, like=like)
    points = centres(LABELS.shape, transform)
    if suffix == "geojson":
        from rasterio.warp import transform as project

        found = labels_at(out, np.transpose(project(crs, LONLAT, *zip(*points, strict=True))))
    else:
        found = sampled(out, points)
        with rasterio.open(out) as file:
            assert (file.nodata, file.crs.is_geographic) == (0, crs == LONLAT)
            assert crs == LONLAT or file.crs.to_string() == crs
    assert found == LABELS.ravel().tolist()


@pytest.mark.parametrize("suffix", ["tif", "asc", "nc", "geojson"])
@pytest.mark.parametrize("dims", ["lat lon", "lon lat"])
def test_like_a_netcdf_file_with_rows_south_first(suffix, dims, tmp_path):
    grid, out = LABELS if dims == "lat lon" else LABELS.T, tmp_path / f"out.{suffix}"
    variables = {"a": (dims, grid, {}), "b": (dims, grid, {})} | axes(LAT, LON)
    write_grid(out, grid, like=netcdf(tmp_path / "like.nc", variables))
    if suffix == "nc":
        with netCDF4.Dataset(out) as file:
            assert file["labels"].dimensions == tuple(dims.split())
            assert np.array_equal(file["labels"][:].mask, grid == 0)
            assert (file["lat"][:].tolist(), file["lon"].units) == (LAT.tolist(), "degrees_east")
    else:
        look = labels_at if suffix == "geojson" else sampled
        assert look(out, centres(LABELS.shape, SOUTH_FIRST)) == LABELS.ravel().tolist()


def test_a_projection_given_by_its_parameters(tmp_path):
    mapping = {
        "grid_mapping_name": "lambert_azimuthal_equal_area",
        "longitude_of_projection_origin": 10.0,
        "latitude_of_projection_origin": 52.0,
        "false_easting": 0.0,
        "false_northing": 0.0,
    }
    variables = {"v": ("y x", LABELS, {"grid_mapping": "p"}), "p": ("", np.int32(0), mapping)}
    for axis, values in (("y", LAT), ("x", LON)):
        variables[axis] = axis, values, {"standard_name": f"projection_{axis}_coordinate"}
    write_grid(out := tmp_path / "out.tif", LABELS, like=netcdf(tmp_path / "like.nc", variables))
    with rasterio.open(out) as file:
        assert (file.crs.to_dict()["proj"], file.crs.to_dict()["lat_0"]) == ("laea", 52)


@pytest.mark.parametrize("kind", ["0 to 360", "uneven", "round the pole"])
def test_geojson_across_the_antimeridian(kind, tmp_path):
    lat, lon = np.meshgrid(LAT * 20, np.arange(5) * 72 + 40.0, indexing="ij")
    if kind == "uneven":
        lat[0] = -70
    variables = axes(lat[:, 0], lon[0])
    if kind == "round the pole":
        y, x = np.indices(LABELS.shape) - np.array([2.2, 1.2])[:, None, None]
        lat, lon = 90 - np.hypot(x, y), np.degrees(np.arctan2(y, x))
        variables = {"latitude": ("lat lon", lat, {}), "longitude": ("lat lon", lon, {})}
    like = netcdf(tmp_path / "like.nc", variables | {"v": ("lat lon", LABELS, {})})
    write_grid(out := tmp_path / "out.geojson", LABELS, like=like)
    points = np.column_stack([(lon.ravel() + 180) % 360 - 180, lat.ravel()])
    assert labels_at(out, points) == LABELS.ravel().tolist()


@pytest.mark.parametrize(
    ("crs", "west", "north"),
    [
        ("EPSG:3413", -103_000, 104_000),  # a pole within a cell
        ("EPSG:3031", -100_000, 100_000),  # a pole at a corner, and the seam along the cells' sides
        ("EPSG:3413", -100_000, 100_000),  # the seam through their corners
        ("EPSG:32660", 700_000, 2_000_000),
    ],
)
@pytest.mark.parametrize("seed", range(4))
def test_geojson_of_a_projection_that_holds_the_seam(crs, west, north, seed, tmp_path):
    from rasterio.warp import transform as project

    grid = np.random.default_rng(seed).integers(1, 3, (5, 5), "i4").repeat(4, 0).repeat(4, 1)
    grid[2::6, 2::6], transform = 3, (10_000, 0, west, 0, -10_000, north)
    like = geotiff(tmp_path / "like.tif", grid, transform, crs)
    write_grid(out := tmp_path / "out.geojson", grid, like=like)
    points = project(crs, LONLAT, *zip(*centres(grid.shape, transform), strict=True))
    assert labels_at(out, np.transpose(points)) == grid.ravel().tolist()


def test_a_region_stays_whole_across_greenwich(tmp_path):
    like = netcdf(
        tmp_path / "like.nc", {"v": ("lat lon", LABELS, {})} | axes(LAT, np.arange(5) * 72)
    )
    write_grid(out := tmp_path / "out.geojson", np.ones((4, 5)), like=like)
    shape = shapely.geometry.shape(json.loads(out.read_text())["features"][0]["geometry"])
    assert shape.equals(shapely.box(-180, -2, 180, 2))


@pytest.mark.parametrize("format", ["tif", "asc", "nc"])
@pytest.mark.parametrize("grid", [LABELS, LABELS[:1, :1], LABELS[None].astype("i8")])
def test_without_coordinates_and_to_a_stream(format, grid):
    write_grid(file := io.BytesIO(), np.ma.masked_equal(grid, 0), format=format)
    assert read_grid(file.getvalue()).tolist() == grid.reshape(grid.shape[-2:]).tolist()


@pytest.mark.parametrize("suffix", ["npy", "nc"])
def test_volumes(suffix, tmp_path):
    write_grid(out := tmp_path / f"out.{suffix}", [LABELS, LABELS + 1])
    assert np.array_equal(read_grid(out), [LABELS, LABELS + 1])


def test_what_a_format_cannot_hold(tmp_path):
    metres = geotiff(tmp_path / "metres.tif", LABELS, METRES, None)
    rotated = geotiff(tmp_path / "rotated.tif", LABELS, (1, 0.5, 0, 0.5, -1, 0))
    uneven = {"v": ("lat lon", LABELS, {})} | axes(LAT**3, LON)
    for suffix, grid, like, message in [
        ("geojson", LABELS, None, "no coordinates"),
        ("geojson", LABELS, metres, "no coordinate system"),
        ("asc", LABELS, rotated, "rotated"),
        ("nc", LABELS, rotated, "rotated"),
        ("tif", LABELS, netcdf(tmp_path / "uneven.nc", uneven), "evenly spaced"),
        ("tif", LABELS.T, metres, r"grid is 5 x 4, but .*metres\.tif is 4 x 5"),
        ("tif", [[2**31]], None, "int32"),
        ("tif", [LABELS] * 2, None, "volume"),
        ("csv", [LABELS] * 2, None, "volume"),
        ("pgm", LABELS, None, r"cannot write \.pgm"),
    ]:
        with pytest.raises(GridError, match=message):
            write_grid(tmp_path / f"out.{suffix}", grid, like=like)
    assert len(os.listdir(tmp_path)) == 3


def test_stale_side_files_go_with_the_file_that_they_describe(tmp_path):
    out, like = tmp_path / "out.asc", geotiff(tmp_path / "like.tif", LABELS)
    write_grid(out, LABELS, like=like)
    write_grid(tmp_path / "out.tif", LABELS)
    assert (tmp_path / "out.prj").exists()
    (tmp_path / "out.asc.aux.xml").write_text("<PAMDataset/>")
    write_grid(out, LABELS)
    assert sorted(os.listdir(tmp_path)) == ["like.tif", "out.asc", "out.tif"]


FULL_DISK = """
import resource, sys, numpy as np
from gridfast.io import write_grid
sys.dont_write_bytecode = True
resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
for suffix in ("tif", "asc", "nc", "geojson", "gpkg", "shp", "fgb"):
    try:
        write_grid(f"out.{suffix}", np.arange(3600).reshape(60, 60), like="like.tif")
    except OSError as error:
        print(error.filename, error.strerror)
"""


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_failed_write_leaves_the_old_files(tmp_path):
    names = ["out.tif", "out.asc", "out.nc", "out.geojson", "out.gpkg", "out.shp", "out.fgb"]
    names += ["out.prj", "out.dbf"]
    for name in names:
        (tmp_path / name).write_text("old")
    geotiff(tmp_path / "like.tif", np.ones((60, 60), "u1"))
    line = [sys.executable, "-c", FULL_DISK]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == [f"{name} File too large" for name in names[:7]]
    assert [(tmp_path / name).read_text() for name in names] == ["old"] * 9
    assert len(os.listdir(tmp_path)) == 10
