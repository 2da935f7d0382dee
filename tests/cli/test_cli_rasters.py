"""Rasters through the commands: masks, coordinates, seeds on the map, bridges and volumes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from raster_files import DEGREES, METRES, UTM, axes, centres, geotiff, netcdf, sampled

import gridfast

PEOPLE = np.float32([[1, 2, -9, 3], [2, 1, -9, 3]])
LAND = np.uint8([[1, 1, 0, 0], [1, 0, 0, 0]])
ON_LAND = "1 1 0 0\n1 0 0 0\n"
LAT, LON = [1.75, 1.25], [30.25, 30.75, 31.25, 31.75]  # as DEGREES has them


def test_a_whole_job(run):
    geotiff("people.tif", PEOPLE, nodata=-9)
    for suffix in ("geojson", "tif"):
        assert run(f"partition people.tif --bridges auto -o zones.{suffix}")[0] == 0
    features = json.loads(Path("zones.geojson").read_text())["features"]
    found = sorted(tuple(feature["properties"].items())[1:] for feature in features)
    assert found == [(("cells", 2), ("weight", 6)), (("cells", 4), ("weight", 6))]
    labels = sampled("zones.tif", centres(PEOPLE.shape, DEGREES))
    assert labels in ([1, 1, 0, 2] * 2, [2, 2, 0, 1] * 2)


def test_rasters_of_any_format_are_laid_on_each_other(run):
    geotiff("people.tif", PEOPLE, nodata=-9)
    geotiff("land.asc", LAND, driver="AAIGrid")
    np.save("land.npy", LAND[None] * 255)
    both = {"land": ("lat lon", LAND[::-1], {}), "people": ("lat lon", PEOPLE[::-1], {})}
    netcdf("both.nc", both | axes(np.float32(LAT[::-1]), LON))
    for mask in ("land.asc", "land.npy", "both.nc:land", "both.nc --variable land"):
        assert run(f"partition people.tif --parts 1 --mask {mask}")[:2] == (0, ON_LAND)
    line = "partition both.nc --variable people --mask both.nc:land --parts 1"
    assert run(line)[:2] == (0, "1 0 0 0\n1 1 0 0\n")
    assert run("partition --parts 1 --mask land.asc -o out.tif", "1 1 1 1\n1 1 1 1")[0] == 0
    assert sampled("out.tif", centres(LAND.shape, DEGREES)) == LAND.ravel().tolist()


@pytest.mark.parametrize(
    ("make", "flags", "message"),
    [
        (lambda: geotiff("m", LAND[:, :3]), "", "m is 2 x 3, but people.tif is 2 x 4"),
        (lambda: geotiff("m", LAND, (0.5, 0, 30.25, 0, -0.5, 2)), "", "different transforms"),
        (lambda: geotiff("m", LAND, crs=UTM), "", "EPSG:4326 and EPSG:32735"),
        (lambda: geotiff("m", [LAND, LAND]), "", "choose among 1, 2 with --variable"),
        (lambda: geotiff("m", LAND), "--variable land", "named 'land'"),
        (lambda: geotiff("m", LAND + 4), "", "4 (5), 5 (3); pick the inside values with --inside"),
        (lambda: geotiff("m", LAND), "--inside -1e3 -2", "no value lies from -1000.0 to -2"),
    ],
)
def test_masks_that_do_not_fit(run, make, flags, message):
    geotiff("people.tif", PEOPLE, nodata=-9)
    make()
    status, _, messages = run(f"partition people.tif --mask m {flags}")
    assert (status, message in messages) == (1, True)


def test_inside_picks_values_of_the_mask_or_of_the_input(run):
    Path("depth").write_text("-5 -1 0 3\n-2 4 4 4\n")
    assert run("partition --parts 1 --mask depth --inside -inf -1", "1 1 1 1\n" * 2)[1] == ON_LAND
    _, out, summary = run("partition depth --parts 1 --inside -inf -1")
    assert (out, summary.split()[-3:]) == (ON_LAND, ["3", "3", "1"])


def test_the_walls_of_a_map_are_outside(run):
    Path("a.map").write_text("type octile\nheight 2\nwidth 4\nmap\n..@@\n.T@@\n")
    assert run("partition a.map --parts 1")[1] == run("grow --mask a.map", "0 0")[1] == ON_LAND


def test_seeds_in_map_coordinates(run):
    from_lonlat = pytest.importorskip("rasterio.warp").transform
    geotiff("utm.tif", LAND, METRES, UTM)
    x, y = 800_400, 9_798_600
    (lon,), (lat,) = from_lonlat(UTM, "EPSG:4326", [x], [y])
    netcdf("east.nc", {"v": ("lat lon", LAND, {})} | axes(LAT, np.add(LON, 300)))
    curved = np.meshgrid(LON, LAT)
    variables = {"v": LAND, "longitude": curved[0], "latitude": curved[1] + curved[0] / 10}
    netcdf("curved.nc", {name: ("j i", values, {}) for name, values in variables.items()})
    for mask, seeds in [
        ("utm.tif", f"x,y\n{x},{y}"),
        ("utm.tif", f'"","lat","long"\n"1",{lat},{lon}'),
        ("utm.tif", "row,col\n1,0"),
        ("east.nc", "Longitude;Latitude\n-29,7;1,2"),
        ("curved.nc", "lon,lat\n30.2,4.2"),
    ]:
        status, out, said = run(f"grow --size 1 --mask {mask}", seeds)
        assert (status, out, "warning" in said) == (0, "0 0 0 0\n1 0 0 0\n", False)
    for mask, seeds, message in [
        ("utm.tif", "x,y\n803500,9799500", "the nearest inside cell is (0, 1), at x 801500"),
        ("utm.tif", f"lon,lat\n{lon},{lat}\n120,0", "line 3, column 1: seed 2, at lon 120, lat 0"),
        ("utm.tif", "x,y\n0,1", "off the raster, where x runs from 800000 to 804000"),
        ("utm.tif", "lon,lat\n0,91", "no place on the map"),
        ("curved.nc", "lon,lat\n29,4.2", "off the raster"),
    ]:
        assert message in run(f"grow --mask {mask}", seeds)[2]


def test_wrap(run):
    Path("ends").write_text("1 0 1\n")
    for flags in ("--wrap ends", "ends --wrap", "--wrap 0,1 ends", "ends --wrap=no,yes"):
        assert run(f"partition --parts 1 --nodata 0 {flags}")[:2] == (0, "1 0 1\n")
    assert "2 pieces" in run("partition --parts 1 --nodata 0 --wrap 1,0 ends")[2]
    assert run("partition --wrap 1,2 ends")[0] == 2


def test_bridges(run):
    Path("plain").write_text("0 0 0 2\n")
    Path("named").write_text("col2,row2,col1,row1\n2,0,0,0\n")
    np.save("ends.npy", [[[0, 0], [0, 2]]])
    for bridges in ("auto", "plain", "named", "ends.npy"):
        status, out, summary = run(f"partition --parts 1 --nodata 0 --bridges {bridges}", "1 0 1")
        assert (status, out, "islet" in summary) == (0, "1 0 1\n", False)
    Path("plain").write_text("0 0 0 2\n0 0 0 1\n")
    assert "plain, line 2, column 1: " in run("partition --nodata 0 --bridges plain", "1 0 1")[2]


def test_fractional_shares_and_split_islands(run):
    assert sorted(run("partition --parts 0.75,0.25 --tolerance 0", "1 1 1 1")[1].split()) == [
        *"1112"
    ]
    assert set(run("partition --nodata 0 --islands split --workers 2", "1 0 1")[1].split()) == {
        *"012"
    }


def test_volumes(run):
    np.save("cube.npy", np.ones((2, 2, 2)))
    np.save("band.npy", np.ones((1, 2, 4)))
    for name in ("cube", "band"):
        assert run(f"partition {name}.npy --tolerance 0 -o out.npy")[0] == 0
        labels = np.load("out.npy")
        assert (labels.shape, labels.sum()) == (np.load(f"{name}.npy").shape, 12)
    assert run("partition band.npy --parts 1")[1] == "1 1 1 1\n" * 2
    assert run("partition cube.npy")[::2] == (
        1,
        "gridfast: error: a volume of 2 x 2 x 2 needs -o with .npy or .nc\n",
    )


def test_text_imports_no_library_for_rasters():
    line = [sys.executable, "-X", "importtime", "-m", "gridfast", "partition"]
    done = subprocess.run(line, input="1 1 1", capture_output=True, text=True, check=True)
    assert "gridfast.cli._rasters" in done.stderr
    libraries = "rasterio xarray netCDF4 PIL pyproj shapely pyogrio pyarrow"
    assert not any(name in done.stderr for name in libraries.split())


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX terminal")
def test_a_slow_command_shows_a_bar_on_a_terminal_and_clears_it():
    screen, terminal = os.openpty()
    line, pipe = [sys.executable, "-m", "gridfast", "fill"], subprocess.PIPE
    with subprocess.Popen(line, stdin=pipe, stdout=pipe, stderr=terminal) as child:
        os.close(terminal)
        shown = os.read(screen, 999)  # the input is held back until the bar appears
        child.communicate(b"0")
    while b"\n" not in shown:
        shown += os.read(screen, 999)
    os.close(screen)
    *bars, blank, message = filter(None, shown.decode().rstrip().split("\r"))
    assert bars[0].startswith("fill [")
    assert bars[0].endswith("s, reading")
    assert (blank.strip(), message[:16]) == ("", "gridfast: error:")


@pytest.mark.parametrize(
    ("shift", "wobble", "printed"), [(0, 0, ON_LAND), (50, 0, ""), (0, 0.1, "")]
)
def test_a_curved_raster_is_laid_on_a_regular_one(run, shift, wobble, printed):
    geotiff("people.tif", PEOPLE, nodata=-9, crs="EPSG:4326+3855")
    lon, lat = np.meshgrid(np.add(LON, [shift, shift + wobble, shift, shift]), LAT[::-1])
    variables = {"v": LAND[::-1], "lon": lon, "lat": lat}
    netcdf("m.nc", {name: ("j i", values, {}) for name, values in variables.items()})
    _, out, said = run("partition people.tif --parts 1 --mask m.nc")
    assert (out, "resample one" in said) == (printed, not printed)


def test_x_and_y_are_the_longitudes_of_an_uneven_grid(run):
    netcdf("a.nc", {"v": ("lat lon", np.ones((2, 3)), {})} | axes([0.0, 1], [-2.0, 1, 2]))
    assert run("grow --size 1 --mask a.nc", "x,y\n2,0\n0,1")[1] == "0 0 1\n0 2 0\n"


@pytest.mark.parametrize(
    "line", ["partition a.tif --style round --parts 30", "grow --size 300 --mask a.tif"]
)
def test_round_is_on_the_ground(run, line):
    geotiff("a.tif", np.ones((100, 200), "u1"), (0.01, 0, 10, 0, -0.01, 60.5))
    assert run(f"{line} -o a.npy", "50 100")[0] == 0
    found = gridfast.measure(np.load("a.npy"))
    rows, cols = (found.stop - found.start).mean(axis=0)
    assert cols / rows == pytest.approx(2, rel=0.15)  # a cell is half as wide as it is tall


def test_units_districts_and_corners(run):
    Path("ids").write_text("7 7 7 5\n")
    assert run("partition --within ids", "1 1 1 1")[1] == "2 2 2 1\n"
    assert len(set(run("partition --units ids", "1 1 1 1")[1].split()[:3])) == 1
    assert run("grow --shape 1 4 --within ids", "0 3\n0 0")[1] == "2 2 2 1\n"
    assert run("rebalance --within ids", "1 1 2 2")[1] == "1 1 1 2\n"
    assert run("partition --parts 1 --nodata 0 --corners", "1 0 0\n0 1 1")[1] == "1 0 0\n0 1 1\n"
    assert "boundary 5" in run("partition --spacing 5,1", "1 1 1 1")[2]


def test_depots_name_their_territories(run):
    geotiff("a.tif", np.ones((1, 4), "u1"))
    status, _, said = run("grow --mask a.tif -o a.geojson", "row;col;name\n0;3;=A, B\n0;0;#2 C\n")
    features = json.loads(Path("a.geojson").read_text())["features"]
    assert [each["properties"]["name"] for each in features] == ["=A, B", "#2 C"]
    assert (status, "=A, B" in said, "warning" in said) == (0, True, False)


def test_nan_is_named_where_it_breaks_the_mask(run):
    assert "NaN leaves 1 cell outside, such as cell (0, 1)" in run("partition", "1 nan 1")[2]


TERMINATED = """
import os, signal, sys
from gridfast.cli import main
os.replace = lambda *names: os.kill(os.getpid(), signal.SIGTERM)
main(["partition", "-o", sys.argv[1]])
"""


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["a.txt", "a.tif"])
def test_sigterm_leaves_nothing(name, tmp_path):
    pytest.importorskip("rasterio")
    done = subprocess.run([sys.executable, "-c", TERMINATED, name], input=b"1 1 1", cwd=tmp_path)
    assert (done.returncode, os.listdir(tmp_path)) == (143, [])


def test_coordinates_in_an_unknown_system_still_align(run):
    plane = {
        "x": ("x", LON, {}),
        "y": ("y", LAT[::-1], {}),
        "m": ("", 0, {"grid_mapping_name": "?"}),
    }
    netcdf("a.nc", plane | {"v": ("y x", np.ones((2, 4)), {"grid_mapping": "m"})})
    geotiff("land.tif", LAND)
    assert run("partition a.nc --mask land.tif --parts 1")[1] == "1 0 0 0\n1 1 0 0\n"


def test_a_volume_whose_last_axis_is_depth(run):
    netcdf("a.nc", {"v": ("lat lon z", np.ones((2, 4, 3)), {})} | axes(LAT, LON))
    assert run("partition a.nc --style round -o out.nc")[0] == 0


def test_a_fault_in_a_turned_raster_keeps_its_line(run):
    pytest.importorskip("rasterio")
    netcdf("a.nc", {"v": ("lat lon", np.ones((2, 3)), {})} | axes([0.5, 1.5], [0.5, 1.5, 2.5]))
    header = "ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n"
    Path("b.asc").write_text(header + "1 1 1\n1 -2 1\n")
    assert "b.asc, line 7, column 3: -2 " in run("partition a.nc --weights b.asc")[2]
