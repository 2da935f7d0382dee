"""Reading and writing maps beside each format's library alone, and graphs beside `gpmetis`."""

import re
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import geopandas
import mesh_inputs
import numpy as np
import rasterio
import shapely
import xarray
from partitioners import CellGraph
from PIL import Image
from rasterio import features
from timing import Target, markdown_table, medians, milliseconds, targets_table

import gridfast
from gridfast import generate, io
from gridfast.io import _layers
from gridfast.io._document import Document
from gridfast.io._folder import write_by_name
from gridfast.io._formats import LAYERS

SIDE, FEATURES = 2000, 20_000
PLACE = {"crs": "EPSG:4326", "transform": rasterio.Affine(0.01, 0, 10, 0, -0.01, 60)}
AXES = {"lat": 60 - (np.arange(SIDE) + 0.5) / 100, "lon": 10 + (np.arange(SIDE) + 0.5) / 100}


def gdal_write(path, cells, nodata=0, driver="GTiff", **settings):
    size = {"count": 1, "height": SIDE, "width": SIDE, "dtype": cells.dtype, "nodata": nodata}
    with rasterio.open(path, "w", driver, **size, **PLACE | settings) as file:
        file.write(cells, 1)


def gdal_read(path):
    with rasterio.open(path) as file:
        return file.read(1, masked=True)


def xarray_write(path, cells, nodata=0, axes=AXES):
    dataset = xarray.Dataset({"labels": (("lat", "lon"), cells)}, axes)
    dataset.to_netcdf(path, engine="netcdf4", encoding={"labels": {"_FillValue": nodata}})


def xarray_read(path):
    with xarray.open_dataarray(path, engine="netcdf4") as array:
        return array.to_masked_array(copy=False)


def pillow_read(path):
    with Image.open(path) as image:
        return np.array(image)


def place_of(like):
    with rasterio.open(like) as file:
        return {"crs": file.crs, "transform": file.transform}


def gdal_write_like(path, labels, like, driver="GTiff"):
    gdal_write(path, labels, driver=driver, **place_of(like))


def xarray_write_like(path, labels, like):
    with xarray.open_dataset(like, engine="netcdf4") as dataset:
        xarray_write(path, labels, axes=dataset.coords)


def polygons_write_like(path, labels, like):
    """With vertices only where a border turns, so neighbours do not share them all."""
    cells, place = np.bincount(labels.ravel()).tolist(), place_of(like)
    shapes = features.shapes(labels, labels > 0, transform=place["transform"])
    found = [
        {"properties": {"label": n, "cells": cells[int(n)]}, "geometry": shape}
        for shape, n in shapes
    ]
    geopandas.GeoDataFrame.from_features(found, place["crs"]).to_file(path)


def reading(folder, inside):
    people = np.random.default_rng(0).gamma(0.5, 20, inside.shape).astype(np.float32).round(2)
    people[~inside] = -9999
    gdal_write(folder / "in.tif", people, -9999)
    gdal_write(folder / "lzw.tif", people, -9999, compress="lzw")
    gdal_write(folder / "in.asc", people, -9999, "AAIGrid", DECIMAL_PRECISION=2)
    xarray_write(folder / "in.nc", people, -9999)
    Image.fromarray(people.clip(0, 255).astype(np.uint8)).save(folder / "in.png")
    for work, name, alone in [
        ("GeoTIFF", "in.tif", gdal_read),
        ("GeoTIFF, LZW", "lzw.tif", gdal_read),
        ("ESRI grid", "in.asc", gdal_read),
        ("NetCDF", "in.nc", xarray_read),
        ("PNG", "in.png", pillow_read),
    ]:
        calls = {
            "ours": partial(io.read_raster, folder / name),
            "alone": partial(alone, folder / name),
        }
        assert np.allclose(*(np.ma.filled(call(), 1) for call in calls.values())), work
        yield f"read {work}", medians(calls)


def writing(folder, labels):
    def afresh(write, path, like):
        path.unlink(missing_ok=True)  # on ext4, overwriting waits for the disk
        write(path, labels, like=folder / like)

    for work, suffix, like, alone in [
        ("GeoTIFF", "tif", "in.tif", gdal_write_like),
        ("ESRI grid", "asc", "in.tif", partial(gdal_write_like, driver="AAIGrid")),
        ("NetCDF", "nc", "in.nc", xarray_write_like),
        ("regions as GeoJSON", "geojson", "in.tif", polygons_write_like),
        ("regions as a GeoPackage", "gpkg", "in.tif", polygons_write_like),
    ]:
        ours, theirs = folder / f"ours.{suffix}", folder / f"theirs.{suffix}"
        times = medians(
            {
                "ours": partial(afresh, io.write_grid, ours, like),
                "alone": partial(afresh, alone, theirs, like),
            }
        )
        assert "regions" in work or np.array_equal(io.read_grid(ours), io.read_grid(theirs)), work
        yield f"write {work}", times


def layers(folder):
    """The commands' own calls, as layers have no public reader."""
    rng = np.random.default_rng(0)
    cells = shapely.voronoi_polygons(shapely.multipoints(rng.random((FEATURES, 2)) * 1e5))
    shapes = shapely.segmentize(shapely.get_parts(cells) & shapely.box(0, 0, 1e5, 1e5), 100)
    columns = {f"count{n}": rng.integers(999, size=FEATURES) for n in range(9)}
    columns["name"] = [f"tract {n}" for n in range(FEATURES)]
    frame = geopandas.GeoDataFrame(columns, geometry=shapes, crs=32633)

    def ours(path):
        return _layers.load(Document(path), None)

    def afresh(write, path):
        path.unlink(missing_ok=True)
        write(path)

    for format, (name, *_) in LAYERS.items():
        frame.to_file(path := folder / f"layer.{format}")
        alone = partial(geopandas.read_file, path, use_arrow=True)
        yield f"read {name}", medians({"ours": partial(ours, path), "alone": alone})
        write = partial(_layers.write, format=format, layer=ours(path))
        calls = {
            "ours": partial(write_by_name, format=format, write=write),
            "alone": partial(frame.to_file, use_arrow=True),
        }
        yield f"write {name}", medians({k: partial(afresh, f, path) for k, f in calls.items()})


def graphs():
    """The time of `gpmetis` is what it reports for reading."""
    for name in "vertices of triangles", "vertices of tetrahedra", "hexahedra", "triangles":
        count, edges = mesh_inputs.MESHES[name]()
        with CellGraph.of_edges(count, edges).as_file() as path:
            line = ["gpmetis", path, "2", "-nooutput"]
            said = [subprocess.check_output(line, text=True) for _ in range(5)]
            seconds = np.median([float(re.search(r"I/O:\s+(\S+)", each)[1]) for each in said])
            assert np.array_equal(io.read_graph(path)[0].edges, np.unique(edges, axis=0))
            ours = medians({"ours": partial(io.read_graph, path)})
        yield f"read a graph of {count:,} {name}", ours | {"alone": seconds}


def report():
    inside = generate.outline(SIDE, holes=0, rng=0)
    labels = gridfast.partition(inside, 256, mask=inside, islands="drop")
    with tempfile.TemporaryDirectory() as name:
        times = dict([*reading(Path(name), inside), *writing(Path(name), labels)])
        times |= dict([*layers(Path(name)), *graphs()])
    ratios = {work: each["ours"] / each["alone"] for work, each in times.items()}
    print(
        targets_table(
            *(
                Target(f"{work}, over the library", r, at_most=1 if "graph" in work else 1.2)
                for work, r in ratios.items()
            )
        )
    )
    rows = [[work, *map(milliseconds, each.values())] for work, each in times.items()]
    return markdown_table(["work", "gridfast, ms", "the library alone, ms"], rows)
