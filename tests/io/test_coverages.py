"""A raster's regions as polygons: valid, in place, and with no gap or overlap between them."""

import json

import numpy as np
import pytest
from raster_files import LONLAT, METRES, UTM, axes, centres, geotiff, netcdf

from gridfast import GridError, partition
from gridfast.io import write_grid

geopandas = pytest.importorskip("geopandas")
pyproj = pytest.importorskip("pyproj")
shapely = pytest.importorskip("shapely")

SPHERE = "+proj=longlat +R=6371000"
TURNED = "+proj=ob_tran +o_proj=longlat +o_lat_p=20 +lon_0=170 +R=6371000"
EASE = 17_367_530.45, 7_314_540.83
# Each for 12 x 24 cells.
PLACES = {
    "world": (LONLAT, (15, 0, -180, 0, -15, 90)),
    "from 0": (SPHERE, (15, 0, 0, 0, -15, 90)),
    "rounded": ("EPSG:4269", (15.000001, 0, -7.5, 0, 15, -90)),
    "centred on the poles": (SPHERE, (15, 0, -187.5, 0, -180 / 11, 90 + 90 / 11)),
    "equal areas": ("EPSG:6933", (EASE[0] / 12, 0, -EASE[0], 0, -EASE[1] / 6, EASE[1])),
    "pole in a cell": ("EPSG:3413", (1e5, 0, -1.23e6, 0, -1e5, 6.4e5)),
    "pole at a corner": ("EPSG:3413", (1e5, 0, -1.2e6, 0, -1e5, 6e5)),
    "seam along sides": ("EPSG:3031", (1e5, 0, -1.2e6, 0, 1e5, -6e5)),
    "past the equator": ("EPSG:3995", (1.5e6, 0, -1.8e7, 0, -3e6, 1.8e7)),
    "Fiji": ("EPSG:32760", (1e4, 0, 7e5, 0, -1e4, 8.2e6)),
    "rotated pole": (TURNED, (2, 0, -24, 0, -2, 12)),
}


def check(frame, grid, points):
    shapes = frame.geometry.to_numpy()
    assert set(shapely.is_valid_reason(shapes)) == {"Valid Geometry"}
    assert shapely.coverage_is_valid(shapes)
    held = (
        label * shapely.intersects_xy(shape, *points)
        for label, shape in zip(frame.label, shapes, strict=True)
    )
    assert sum(held).tolist() == grid.ravel().tolist()


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("kind", ["whole", "bands", "quarters", "parts", "noise"])
def test_in_degrees(place, kind, tmp_path):
    (crs, transform), rng = PLACES[place], np.random.default_rng(len(place))
    rows, cols = np.indices((12, 24), "i4")
    grid = {
        "whole": np.int32((abs(rows - 3) > 1) | (abs(cols - 5) > 1)),
        "bands": 1 + rows // 5,
        "quarters": 1 + rows // 6 * 2 + cols // 12,
        "parts": partition(rng.random((12, 24)), 7, style="round"),
        "noise": rng.integers(4, size=(12, 24), dtype="i4"),
    }[kind]
    like = geotiff(tmp_path / "like.tif", grid, transform, crs)
    write_grid(out := tmp_path / "out.geojson", grid, like=like)
    x, y = np.transpose(centres(grid.shape, transform))
    lon, lat = pyproj.Transformer.from_crs(crs, LONLAT, always_xy=True).transform(x, y)
    # Points on the edge of the map are in all the regions that reach it.
    lon, lat = (lon + 180 + 1e-6) % 360 - 180, lat.clip(-89.9, 89.9)
    check(frame := geopandas.read_file(out), grid, (lon, lat))
    assert (abs(frame.total_bounds) <= [180, 90, 180, 90]).all()


@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (3, 2), (2, 7200)])
def test_a_world_is_whole(shape, tmp_path):
    rows, cols = shape
    if cols > 2:
        lon = np.float32((np.arange(cols) + 0.5) / 20 - 180)
        like = netcdf(
            tmp_path / "a.nc", {"v": ("lat lon", np.ones(shape), {})} | axes([-45, 45], lon)
        )
    else:
        like = geotiff(
            tmp_path / "a.tif", np.ones(shape), (360 / cols, 0, -180, 0, -180 / rows, 90)
        )
    write_grid(out := tmp_path / "out.geojson", np.ones(shape), like=like)
    assert shapely.from_geojson(out.read_text()).geoms[0].equals(shapely.box(-180, -90, 180, 90))


@pytest.mark.parametrize("format", ["gpkg", "shp", "fgb", "geojson"])
def test_layers_stay_coverages_when_smoothed_and_projected(format, tmp_path):
    grid = partition(np.ones((60, 80)), 12, style="round")
    like, out = geotiff(tmp_path / "a.tif", grid, METRES, UTM), tmp_path / f"out.{format}"
    write_grid(out, grid, like=like)
    stairs = geopandas.read_file(out)
    assert stairs.crs == (LONLAT if format == "geojson" else UTM)
    check(stairs.to_crs(UTM), grid, np.transpose(centres(grid.shape, METRES)))
    write_grid(out, grid, like=like, simplify=2)
    smooth = geopandas.read_file(out)
    assert smooth.count_coordinates().sum() < stairs.count_coordinates().sum() / 4
    assert shapely.coverage_is_valid(smooth.to_crs(3857).geometry)
    assert smooth.to_crs(UTM).area.tolist() == pytest.approx([4e8] * 12, rel=0.1)


def test_weights_and_names(tmp_path):
    grid, out = np.int32([[1, 1, 3]]), tmp_path / "out.geojson"
    like = geotiff(tmp_path / "a.tif", grid)

    def written(**details):
        write_grid(out, grid, like=like, **details)
        return [each["properties"] for each in json.loads(out.read_text())["features"]]

    assert written(weights=[[0.5, 2, 4]], names=['"é', "b", "</c>"]) == [
        {"label": 1, "name": '"é', "cells": 2, "weight": 2.5},
        {"label": 3, "name": "</c>", "cells": 1, "weight": 4},
    ]
    assert written(weights={"Cells": [[1, 2, 3]]}, names={1: "a", 3: "c"})[1] == {
        "label": 3,
        "name": "c",
        "cells": 1,
        "weight Cells": 3,
    }
    for details, message in [
        ({"names": ["a"]}, "none for label 3"),
        ({"simplify": -1}, "0 or more"),
        ({"weights": [[1, 2]]}, "1 x 2"),
        ({"names": [*"abc"], "format": "tif"}, "names is for a layer"),
    ]:
        with pytest.raises(GridError, match=message):
            written(**details)


@pytest.mark.parametrize("format", ["gpkg", "shp", "fgb", "geojson"])
def test_no_region_at_all(format, tmp_path):
    write_grid(out := tmp_path / f"out.{format}", [[0]], like=geotiff(tmp_path / "a.tif", [[1]]))
    assert len(geopandas.read_file(out)) == 0
