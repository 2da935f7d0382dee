"""Rasters of each format, written by their own libraries."""

import io
import struct
import sys
import zlib

import numpy as np
import pytest
from raster_files import axes, geotiff, netcdf

from gridfast import GridError
from gridfast.io import read_links, read_raster

CELLS = np.array([[5, 7, 1], [3, 0, 2]])
HOLED = [[5, 7, 1], [3, None, 2]]
ESRI = "NCOLS 3\nNROWS 2\nXLLCENTER 5\nYLLCENTER 5\nCELLSIZE 10\nNODATA_VALUE -9\n5 7 1\n3 -9 2\n"
MAP = "type octile\nheight 2\nwidth 4\nmap\n.G@T\nSW.O\n"


@pytest.mark.parametrize(
    ("dtype", "nodata"),
    [("u1", 255), ("i2", -9999), ("f4", -3.4028234663852886e38), ("f4", 0.1), ("f8", np.nan)],
)
@pytest.mark.parametrize("settings", [{}, {"BIGTIFF": "YES", "compress": "lzw"}])
def test_geotiff_no_data(dtype, nodata, settings, tmp_path):
    cells = np.where(CELLS, CELLS, nodata).astype(dtype)
    path = geotiff(tmp_path / "no suffix", cells, nodata=nodata, **settings)
    for source in (path, path.read_bytes(), io.BytesIO(path.read_bytes())):
        assert read_raster(source).tolist() == HOLED


def test_geotiff_scale_and_offset(tmp_path):
    def pack(file):
        file.scales, file.offsets = [0.5], [10]

    path = geotiff(tmp_path / "a.tif", CELLS.astype("i2"), nodata=0, change=pack)
    assert read_raster(path).tolist() == [[12.5, 13.5, 10.5], [11.5, None, 11]]


@pytest.mark.parametrize("internal", [True, False])
def test_geotiff_mask_band(internal, tmp_path):
    with pytest.importorskip("rasterio").Env(GDAL_TIFF_INTERNAL_MASK=internal):
        cells = CELLS.astype("u1")
        path = geotiff(tmp_path / "a.tif", cells, change=lambda file: file.write_mask(CELLS > 0))
    assert read_raster(path).tolist() == HOLED


def test_geotiff_bands(tmp_path):
    bands = np.uint8([CELLS, CELLS + 1])
    path = geotiff(tmp_path / "a.tif", bands, change=lambda f: f.set_band_description(2, "later"))
    with pytest.raises(GridError, match="2 bands; choose among 1, later with variable="):
        read_raster(path)
    with pytest.raises(GridError, match="no band '3'"):
        read_raster(path, variable="3")
    for name in ("2", "later"):
        assert read_raster(path, variable=name).tolist() == (CELLS + 1).tolist()
    clear = geotiff(tmp_path / "b.tif", np.uint8([CELLS, (CELLS > 0) * 255]), alpha="YES")
    assert read_raster(clear).tolist() == HOLED


def test_no_other_file_is_followed(tmp_path):
    path, other = geotiff(tmp_path / "a.tif", np.uint8(CELLS)), tmp_path / "zeros.tif"
    geotiff(other, np.zeros((2, 3), "u1"))
    pointer = (
        '<VRTDataset rasterXSize="3" rasterYSize="2">'
        '<Metadata><MDI key="INTERNAL_MASK_FLAGS_1">2</MDI></Metadata>'
        '<VRTRasterBand dataType="Byte" band="1"><SimpleSource>'
        f"<SourceFilename>{other}</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>"
    )
    (tmp_path / "a.tif.msk").write_text(pointer)
    with pytest.importorskip("rasterio").open(path) as file:
        assert not file.read_masks(1).any()  # GDAL alone follows it
    assert read_raster(path).tolist() == CELLS.tolist()
    path.write_text(pointer)
    with pytest.raises(GridError, match="VRT"):
        read_raster(path)
    with pytest.raises(OSError, match="zeros"):
        read_raster(other.as_uri())


@pytest.mark.parametrize(
    "data",
    [
        ESRI.encode(),
        ESRI.lower().replace("\n", "\r\n").encode("utf-8-sig"),
        ESRI.replace(" ", "\t").encode("utf-16"),
        ESRI.replace("1\n3", "\n1 3").replace("7", "7,000").encode(),
        ESRI.replace("-9", "nan").encode(),
        ESRI.replace("-9\n", "-3.4028235e38\n").replace("-9", "-3.4028234663852886e38").encode(),
    ],
)
def test_esri(data):
    pytest.importorskip("rasterio")
    assert read_raster(data).tolist() == HOLED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ESRI.replace("7", "x"), "line 7, column 3: 'x' is not a number"),
        (ESRI + "4\n", "line 9, column 1: the header promises 2 x 3 values, and 7 follow"),
        (ESRI[:-3], "and 5 follow"),
        (ESRI.replace("10", "ten"), "line 5, column 1: CELLSIZE is not followed by a number"),
        (ESRI.replace("CELLSIZE 10\n", ""), "ESRI grid, but damaged"),
        (ESRI.replace("S 3", "S 70000").replace("S 2", "S 70000"), "at most 2,147,483,647"),
    ],
)
def test_bad_esri(text, message):
    pytest.importorskip("rasterio")
    with pytest.raises(GridError, match=message):
        read_raster(text.encode())


@pytest.mark.parametrize("format", ["NETCDF4", "NETCDF3_CLASSIC"])
@pytest.mark.parametrize(
    ("hole", "attributes"),
    [
        (np.int16(-1), {"_FillValue": np.int16(-1)}),
        (np.float32(1e20), {"missing_value": 1e20}),
        (np.float32(9.969209968386869e36), {}),
        (np.int16(99), {"valid_range": np.int16([1, 9])}),
        (np.float64("nan"), {}),
    ],
)
def test_netcdf_no_data(hole, attributes, format, tmp_path):
    cells = np.where(CELLS, CELLS, hole).astype(hole.dtype)[None, None]
    time = {"time": ("time", [0.0], {"units": "months since year nought"})}
    variables = {"v": ("time depth lat lon", cells, attributes)} | time
    path = netcdf(tmp_path / "a.nc", variables | axes([1.0, 2], [1.0, 2, 3]), format)
    assert read_raster(path).tolist() == read_raster(path.read_bytes()).tolist() == HOLED


def test_netcdf_packing(tmp_path):
    packing = {"_Unsigned": "true", "scale_factor": 0.5, "add_offset": 1, "_FillValue": np.int8(-1)}
    path = netcdf(tmp_path / "a.nc", {"v": ("y x", np.int8([[4, -2, -1]]), packing)})
    assert read_raster(path).tolist() == [[3, 128, None]]


def test_netcdf_variables(tmp_path):
    variables = {
        "lat": ("lat", [1.0, 2], {"bounds": "edges"}),
        "edges": ("lat side", [[0.5, 1.5], [1.5, 2.5]], {}),
        "longitude": ("lat x", CELLS, {}),
        "data/mask": ("lat x", CELLS, {}),
    }
    assert read_raster(netcdf(tmp_path / "one.nc", variables)).tolist() == CELLS.tolist()
    variables["deep"] = "z lat x", [CELLS] * 4, {}
    variables["rain"] = "time lat x", [CELLS] * 12, {}
    path = netcdf(tmp_path / "a.nc", variables)
    for name in ("data/mask", "/data/mask", "mask"):
        assert read_raster(path, variable=name).tolist() == CELLS.tolist()
    assert read_raster(path, variable="deep").shape == (4, 2, 3)
    for name, message in [
        (None, "3 variables; choose among deep, rain, data/mask"),
        ("snow", "no variable 'snow'"),
        ("rain", "12 steps of time"),
    ]:
        with pytest.raises(GridError, match=message):
            read_raster(path, variable=name)
    with pytest.raises(GridError, match="no variable or band named 'snow'"):
        read_raster(tmp_path / "one.nc", variable="snow")


def picture(cells, format, mode=None, **settings):
    image = pytest.importorskip("PIL.Image").fromarray(cells)
    (image.convert(mode) if mode else image).save(file := io.BytesIO(), format, **settings)
    return file.getvalue()


def test_pictures():
    grey = np.uint8(CELLS * 30)
    for data in [picture(grey, "PPM"), *(picture(grey, "PNG", m) for m in ("L", "RGB", "P"))]:
        assert read_raster(data).tolist() == grey.tolist()
    for format in ("PNG", "PPM"):
        assert read_raster(picture(np.uint16(CELLS * 9000), format)).max() == 63000
    assert read_raster(picture(CELLS > 2, "PNG")).tolist() == [[255, 255, 0], [255, 0, 0]]
    assert read_raster(b"P2\n# by hand\n3 2\n255\n5 7 1\n3 0 2\n").tolist() == CELLS.tolist()
    assert read_raster(picture(np.uint8(CELLS), "PNG", transparency=0)).tolist() == HOLED
    alpha = np.uint8(np.dstack([CELLS, CELLS]))
    assert read_raster(picture(alpha, "PNG")).tolist() == HOLED


@pytest.mark.parametrize("data", [MAP.encode(), MAP.replace("\n", "\r\n").encode("utf-16")])
def test_moving_ai(data):
    assert read_raster(data).tolist() == [[True, True, False, False], [True, False, True, False]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MAP.replace("W", "?"), "line 6, column 2: a map's cells"),
        (MAP.replace("T", ""), "line 5, column 1: this row has 3 cells"),
        (MAP + "....", "promises 2 x 4 cells, and 3 rows"),
        (MAP.replace("width", "height"), "starts with type, height, width and map"),
    ],
)
def test_bad_moving_ai(text, message):
    with pytest.raises(GridError, match=message):
        read_raster(text.encode())


NOISE = np.random.default_rng(0).integers(100, size=(90, 90), dtype="i1")
MAKERS = {
    "GeoTIFF": lambda path: geotiff(path, NOISE).read_bytes(),
    "NetCDF": lambda path: netcdf(path, {"v": ("y x", NOISE, {})}).read_bytes(),
    "a NetCDF": lambda p: netcdf(p, {"v": ("y x", NOISE, {})}, "NETCDF3_CLASSIC").read_bytes(),
    "PNG": lambda path: picture(np.uint8(NOISE), "PNG"),
    "PGM": lambda path: picture(np.uint8(NOISE), "PPM"),
}


@pytest.mark.parametrize("name", MAKERS)
def test_a_file_cut_short_is_refused(name, tmp_path, capfd):
    data = MAKERS[name](tmp_path / "file")
    for kept in (len(data) // 2, len(data) - 40):
        with pytest.raises(GridError, match=f"{name}.* damaged or cut short"):
            read_raster(data[:kept])
    with pytest.raises(GridError, match=name):
        read_links(data)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("name", "library", "extra"),
    [("GeoTIFF", "rasterio", "geo"), ("NetCDF", "xarray", "netcdf"), ("PNG", "PIL", "plot")],
)
def test_a_missing_extra_is_named(name, library, extra, tmp_path, monkeypatch):
    data = MAKERS[name](tmp_path / "file")
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ImportError, match=f"{name}.*{extra} extra"):
        read_raster(data)


def test_a_small_file_that_declares_too_many_cells(tmp_path):
    side, rasterio = 1 << 20, pytest.importorskip("rasterio")
    place = {"transform": rasterio.Affine.scale(2), "sparse_ok": True, "blockysize": side // 64}
    rasterio.open(tmp_path / "a", "w", "GTiff", side, side, 1, dtype="uint8", **place).close()
    pytest.importorskip("xarray")
    with pytest.importorskip("netCDF4").Dataset(tmp_path / "b", "w") as file:
        file.createDimension("x", 1 << 40), file.createDimension("y", 2)
        file.createVariable("x", "f8", ["x"], zlib=True, chunksizes=[99])
        file.createVariable("v", "i1", ["y", "x"], zlib=True, chunksizes=[1, 99])
    png = picture(np.uint8(CELLS), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    png = png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
    for source in (tmp_path / "a", tmp_path / "b", png, b"P5 99999 99999 255 x"):
        with pytest.raises(GridError, match="at most 2,147,483,647"):
            read_raster(source)
