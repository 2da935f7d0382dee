"""Where a file's cells lie and which have no data, by what the formats' libraries read back."""

import io
import struct
import zlib

import numpy as np
import pytest
from raster_files import LONLAT, METRES, UTM, axes, geotiff, netcdf

from gridfast import GridError, measure, partition
from gridfast.io import read_raster, write_grid

rasterio = pytest.importorskip("rasterio")
rioxarray = pytest.importorskip("rioxarray")
netCDF4 = pytest.importorskip("netCDF4")
pyproj = pytest.importorskip("pyproj")
xarray = pytest.importorskip("xarray")

pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning:rioxarray")

ONES = np.ones((2, 3), "i4")
POLE = {
    "grid_mapping_name": "rotated_latitude_longitude",
    "grid_north_pole_latitude": 40.0,
    "grid_north_pole_longitude": -170.0,
}
DISC = {
    "grid_mapping_name": "geostationary",
    "perspective_point_height": 3e7,
    "sweep_angle_axis": "y",
    "longitude_of_projection_origin": 0.0,
    "latitude_of_projection_origin": 0.0,
}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def mapped(mapping, units, step=1.0, attribute="crs"):
    plane = {
        "x": ("x", step * np.array([2.5, 3.5, 4.5]), {"units": units}),
        "y": ("y", step * np.array([6.5, 7.5]), {"units": units}),
    }
    cells = {"v": ("y x", ONES, {"grid_mapping": attribute}), "crs": ("", 0, mapping)}
    return netcdf("a.nc", plane | cells)


def place_of(like):
    write_grid("out.tif", ONES, like=like)
    with rasterio.open("out.tif") as file:
        return pyproj.CRS(file.crs), pytest.approx(np.array(file.bounds))


@pytest.mark.parametrize(
    ("units", "metres"),
    [("m", 1), ("Meters", 1), ("km", 1e3), ("kilometres", 1e3), ("100 km", 1e5), ("feet", 0.3048)],
)
@pytest.mark.parametrize("attribute", ["crs", "other: lat lon crs: x y"])
def test_coordinates_are_in_their_own_units(units, metres, attribute):
    like = mapped(pyproj.CRS(UTM).to_cf(), units, attribute=attribute)
    assert place_of(like) == (pyproj.CRS(UTM), metres * np.array([2, 6, 5, 8]))


def test_a_satellite_gives_angles():
    assert place_of(mapped(DISC, "rad", 1e-3))[1] == 3e4 * np.array([2, 6, 5, 8])


def test_a_rotated_pole_keeps_its_system():
    crs, _ = place_of(mapped(POLE, "degrees"))
    to_degrees = pyproj.Transformer.from_crs(crs, LONLAT, always_xy=True)
    assert to_degrees.transform(0, 0) == pytest.approx((10, 50))


@pytest.mark.parametrize(
    ("mapping", "units", "message"),
    [({"grid_mapping_name": "flat_earth"}, "m", "cannot read"), (DISC, "paces", "'paces'")],
)
@pytest.mark.parametrize("suffix", ["tif", "asc", "geojson", "gpkg"])
def test_what_cannot_be_placed_is_refused(mapping, units, message, suffix):
    with pytest.raises(GridError, match=message):
        write_grid(f"out.{suffix}", ONES, like=mapped(mapping, units))
    write_grid("out.nc", ONES, like="a.nc")
    assert xarray.load_dataset("out.nc").x.units == units


@pytest.mark.parametrize(("lon", "west"), [([179, -179, -177], 178), ([359, 1, 3], 358)])
def test_longitudes_that_jump(lon, west):
    like = netcdf("a.nc", {"v": ("lat lon", ONES, {})} | axes([1.0, 3], np.float32(lon)))
    assert place_of(like)[1] == np.array([west, 0, west + 6, 4])


def test_float32_coordinates_give_an_esri_grid_one_cell_size():
    place = axes(np.float32(61 + np.arange(2) / 12), np.float32(171 + np.arange(3) / 12))
    write_grid(
        file := io.BytesIO(),
        ONES,
        format="asc",
        like=netcdf("a.nc", {"v": ("lat lon", ONES, {})} | place),
    )
    assert float(file.getvalue().split(b"cellsize")[1].split()[0]) == pytest.approx(1 / 12, 1e-3)


def test_netcdf_follows_the_conventions():
    write_grid("out.nc", ONES, like=geotiff("a.tif", ONES, METRES, UTM))
    dataset = xarray.load_dataset("out.nc", decode_coords="all")
    assert (dataset.crs.grid_mapping_name, dataset.x.units) == ("transverse_mercator", "metre")
    assert (dataset.rio.crs, dataset.rio.transform()[:6]) == (UTM, METRES)


@pytest.mark.parametrize("how", ["beside counters", "with a time axis", "by path"])
def test_curved_coordinates(how):
    lat, lon = np.meshgrid([50.0, 51], [7.0, 8, 9], indexing="ij")
    lon, more, dims, folder = lon + (lat - 50) / 10, {}, "y x", "nav/" * (how == "by path")
    attrs = {"coordinates": f"/{folder}a {folder}b"}
    if how == "beside counters":
        more = {"x": ("x", range(3), {}), "y": ("y", range(2), {})}
        more["crs"], attrs["grid_mapping"] = ("", 0, pyproj.CRS(LONLAT).to_cf()), "crs"
    elif how == "with a time axis":
        dims, lon, lat = "Time y x", lon[None], lat[None]
    more[f"{folder}a"] = dims, lon, {"units": "degreeE"}
    more[f"{folder}b"] = dims, lat, {"units": "degrees_N"}
    like = netcdf("a.nc", more | {"v": (dims, np.ones(lon.shape), attrs)})
    write_grid("out.gpkg", ONES, like=like)
    found = pytest.importorskip("geopandas").read_file("out.gpkg").total_bounds
    assert found == pytest.approx([6.45, 49.5, 9.65, 51.5], abs=0.03)
    write_grid("out.nc", ONES, like=like)
    assert set(xarray.load_dataset("out.nc").labels.coords) >= {"a", "b"}


@pytest.mark.parametrize(
    ("stored", "attrs"),
    [
        (np.float32([[1, 500]]), {"valid_range": [0.0, 9.0]}),
        (np.int16([[1, 500]]), {"valid_max": 9}),
        (np.int16([[100, 50]]), {"scale_factor": np.float32(0.01)}),
    ],
)
def test_netcdf4_decides_the_values(stored, attrs):
    with netCDF4.Dataset(netcdf("a.nc", {"v": ("y x", stored, attrs)})) as file:
        assert read_raster("a.nc").tolist() == file["v"][:].tolist() != stored.tolist()


def test_odd_netcdf_files():
    odd = {"v": ("y x", np.uint8([[0, 255]]), {}), "line": ("t", [1.0], {}), "t": ("", 1.0, {})}
    assert read_raster(netcdf("a.nc", odd)).tolist() == [[0, 255]]
    with pytest.raises(GridError, match="a raster needs two axes"):
        read_raster("a.nc", variable="line")
    assert read_raster(netcdf("a.nc", {"v": ("y x", ONES, {"valid_range": "0 9"})})).count() == 6


@pytest.mark.parametrize(
    ("dtype", "nodata", "value"), [("f8", 1e20, np.float32(1e20)), ("f4", -3.4e38, -3.4028235e38)]
)
def test_gdal_decides_no_data(dtype, nodata, value):
    with rasterio.open(geotiff("a.tif", np.array([[1, value]], dtype), nodata=nodata)) as file:
        assert read_raster("a.tif").tolist() == file.read(1, masked=True).tolist()


def test_an_alpha_band_of_floats():
    geotiff("a.tif", np.float32([[[4, 4]], [[255, 0]]]), alpha="YES")
    assert read_raster("a.tif").tolist() == [[4, None]]


def test_pages_and_world_files(tmp_path):
    page = pytest.importorskip("PIL.Image").fromarray(np.uint8(ONES))
    page.save("a.tif", save_all=True, append_images=[page.point(lambda value: 2 * value)])
    assert read_raster("a.tif").tolist() == [ONES.tolist(), (2 * ONES).tolist()]
    page.save("a.tif", save_all=True, append_images=[page.resize((1, 1))])
    with pytest.raises(GridError, match="page 2 has another size"):
        read_raster("a.tif")
    (tmp_path / "a.tfw").write_text("2\n0\n0\n-2\n9\n9\n")
    write_grid("a.tif", ONES)
    assert [each.name for each in tmp_path.iterdir()] == ["a.tif"]


@pytest.mark.parametrize(
    "rest", ["5 -9999", "nodata_value null\n5 null", "nodata_value -3.40282346e38\n5 -3.402823e38"]
)
def test_esri_no_data(rest):
    text = f"ncols 2\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n{rest}\n"
    assert read_raster(text.encode()).tolist() == [[5, None]]


def png(depth, colour, row, **more):
    chunks = {"IHDR": struct.pack(">2I5B", 2, 1, depth, colour, 0, 0, 0), **more}
    chunks |= {"IDAT": zlib.compress(b"\0" + row), "IEND": b""}
    named = (name.encode() + data for name, data in chunks.items())
    framed = (struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in named)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


@pytest.mark.parametrize(
    ("data", "values"),
    [
        (b"P2 2 1 4000 3 3999 ", [3, 3999]),
        (b"P5 2 1 100 \3\x63", [3, 99]),
        (png(4, 0, b"\x12", tRNS=b"\0\2"), [17, None]),
        (png(16, 4, struct.pack(">4H", 300, 1, 5, 0)), [300, None]),
    ],
)
def test_pictures_keep_their_values(data, values):
    assert read_raster(data).tolist() == [values]


def test_marks_that_xarray_left_or_made():
    geotiff("a.tif", np.uint16([[1, 1, 999]]), nodata=999)
    with rioxarray.open_rasterio("a.tif") as array:
        assert partition(array, 1).tolist() == [[[1, 1, 0]]]
    write_grid("a.nc", [[1, 1, 0]])
    assert measure(xarray.load_dataset("a.nc").labels).cells.tolist() == [2]


def test_arrays_in_memory_are_laid_on_each_other():
    lat, lon, inside = np.array([60.1, 60.2]), np.array([5.0, 6, 7]), np.tri(2, 3, dtype=int)
    weights = xarray.DataArray(ONES, {"lat": lat, "lon": lon})
    mask = weights.copy(data=inside)
    x, y = np.meshgrid(lon, lat)
    curved = xarray.DataArray(inside, {"lon": (("j", "i"), x), "lat": (("j", "i"), y)}, ("j", "i"))
    for other in (
        mask.assign_coords(lat=np.float32(lat))[::-1],
        mask.rename(lat="y", lon="x")[::-1, ::-1].T,
        mask.assign_coords(lon=lon + 360),
        curved[::-1],
    ):
        assert partition(weights, 1, mask=other).tolist() == inside.tolist()
    for other in mask.assign_coords(lat=lat + 0.1), curved.assign_coords(lon=curved.lon + 90):
        with pytest.raises(GridError, match="weights and mask have different"):
            partition(weights, 1, mask=other)
    here, there = (mask.rename(lat="y", lon="x").rio.write_crs(crs) for crs in (32633, 32634))
    with pytest.raises(GridError, match="different coordinate systems"):
        partition(here, 1, mask=there)


@pytest.mark.parametrize(
    ("mapping", "place"),
    [
        ({"standard_parallel": 50.0, "grid_mapping_name": "lambert_conformal_conic"}, (20, 40)),
        ({"grid_mapping_name": "sinusoidal"}, (20, 0)),
        ({"epsg_code": "EPSG:3857"}, (0, 0)),
    ],
)
def test_the_origin_of_a_projection(mapping, place):
    origin = {"longitude_of_central_meridian": 20.0, "latitude_of_projection_origin": 40.0}
    crs, _ = place_of(mapped(mapping | origin, "m"))
    assert pyproj.Proj(crs)(0, 0, inverse=True) == pytest.approx(place)


def test_longitudes_overrule_a_mapping():
    lat, lon = np.meshgrid([50.0, 51], [7.0, 8, 9], indexing="ij")
    dataset = xarray.load_dataset(mapped(pyproj.CRS(UTM).to_cf(), "km"))
    dataset.assign_coords(lon=(("y", "x"), lon), lat=(("y", "x"), lat)).to_netcdf("b.nc")
    with pytest.raises(GridError, match="disagrees with its longitudes"):
        place_of("b.nc")
    write_grid("out.gpkg", ONES, like="b.nc")
    assert pytest.importorskip("geopandas").read_file("out.gpkg").total_bounds[0] == pytest.approx(
        6.5, 0.01
    )


def test_a_mark_of_another_type_beside_a_scale():
    attrs = {"missing_value": 1e20, "scale_factor": 2.0}
    assert read_raster(netcdf("a.nc", {"v": ("y x", np.float32([[1, 1e20]]), attrs)})).count() == 1


def test_an_array_is_laid_on_the_file_that_it_is_like():
    grid = xarray.DataArray([[1, 1, 1], [1, 2, 2]], {"lat": [0.0, 1], "lon": [0.0, 1, 2]}, name="v")
    grid.to_netcdf("a.nc")
    write_grid("out.nc", grid[::-1].T, like="a.nc")
    assert read_raster("out.nc").tolist() == grid.values.tolist()
    write_grid("out.gpkg", grid[::-1], like="a.nc", weights=grid[:, ::-1])
    assert [*pytest.importorskip("geopandas").read_file("out.gpkg").weight] == [4, 4]
