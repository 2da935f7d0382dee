"""Polygon layers in and out, as GeoPandas writes them and reads them back."""

import csv
import datetime
import json
import os
import warnings
from pathlib import Path

import numpy as np
import pytest
from raster_files import METRES, UTM, axes, geotiff, netcdf

geopandas = pytest.importorskip("geopandas")
pandas = pytest.importorskip("pandas")
pyogrio = pytest.importorskip("pyogrio")
shapely = pytest.importorskip("shapely")

FORMATS = ["gpkg", "shp", "geojson", "fgb"]
ORDER = [3, 0, 5, 1, 4, 2]  # of the features along a row


def counties(**columns):
    boxes = [shapely.box(8e5 + 1e3 * x, 9_798e3, 801e3 + 1e3 * x, 98e5) for x in ORDER]
    people = np.array([3, 1, 1, 1, 1, 1])[ORDER]
    return geopandas.GeoDataFrame({"POP": people} | columns, geometry=boxes, crs=UTM)


def saved(frame, name, **settings):
    settings |= {"SPATIAL_INDEX": "NO"} if name.endswith("fgb") else {}
    frame.to_file(name, **settings)


def along_the_row(name, column="label"):
    return geopandas.read_file(name)[column].to_numpy()[np.argsort(ORDER)].tolist()


@pytest.mark.parametrize("source", FORMATS)
@pytest.mark.parametrize("target", FORMATS)
def test_a_layer_keeps_its_columns_order_and_system(run, source, target):
    frame = counties(
        code=["007", "Zürich", "[1]", None, "=1+1", "東京"],
        count=pandas.array([2**53 + 1, None, 3, 4, 5, 6], "Int64"),
        share=[0.5, 0.25, np.nan, 1, 2, 3],
        fid=[9, 9, 7, 6, 5, 4],
    )
    settings = {"gpkg": {"FID": "own"}, "geojson": {"AUTODETECT_JSON_STRINGS": "NO"}}
    saved(frame, f"in.{source}", **settings.get(source, {}))
    status, _, said = run(f"partition in.{source} --weights POP --strict -o out.{target}")
    assert (status, "warning" in said) == (0, False)
    (_, before), (_, after) = (
        pyogrio.read_arrow(name) for name in (f"in.{source}", f"out.{target}")
    )
    assert after.column_names[:-1] == [*before.column_names[:-1], "label"]
    for name in before.column_names[:-1]:
        assert after[name].to_pylist() == before[name].to_pylist()
        assert source != target or after[name].type == before[name].type
    out = geopandas.read_file(f"out.{target}")
    assert (out.crs, out.geom_equals(frame).all()) == (frame.crs, True)
    assert along_the_row(f"out.{target}") in ([1, 1, 2, 2, 2, 2], [2, 2, 1, 1, 1, 1])


def test_a_geopackage_keeps_its_types_and_numbers(run):
    frame = counties(
        own=[60, 50, 40, 30, 20, 10],
        small=np.int16(ORDER),
        single=np.float32(ORDER),
        flag=pandas.array([True, None] * 3, "boolean"),
        day=[datetime.date(2020, 1, 1 + n) for n in ORDER],
        moment=pandas.to_datetime(["2020-01-01T10:00:00+02:00"] * 6),
    )
    saved(frame, "in.gpkg", FID="own", use_arrow=True)
    assert run("partition in.gpkg -o out.gpkg")[0] == 0
    settings = {"return_fids": True, "datetime_as_string": True}
    (old, before), (new, after) = (
        pyogrio.read_arrow(f"{n}.gpkg", **settings) for n in ("in", "out")
    )
    assert after.drop_columns("label").to_pydict() == before.to_pydict()
    assert [*new["dtypes"][:-1]] == [*old["dtypes"]]


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("none", "no column 'none'"),
        ("text", "column text has the text 'a' in feature 0"),
        ("low", "column low has -1 in feature 4"),
        ("gap", "column gap has null in feature 2"),
    ],
)
def test_a_bad_column(run, column, message):
    gap = pandas.array([1, 1, None, 1, 1, 1], "Int64")
    saved(counties(text=[*"abcdef"], low=[1, 1, 1, 1, -1, 1], gap=gap), "in.gpkg")
    status, _, said = run(f"partition in.gpkg --weights {column} -o out.gpkg")
    assert (status, message in said, os.path.exists("out.gpkg")) == (1, True, False)
    assert "the numeric columns are POP, low, gap" in said


def test_units_districts_and_several_weights(run):
    frame = counties(
        state=np.array([*"aaabbb"])[ORDER], well=np.array([None, "w", "w", *[None] * 3])[ORDER]
    )
    saved(frame.assign(one=1), "in.gpkg")
    assert run("partition in.gpkg --within state -o a.gpkg")[0] == 0
    assert along_the_row("a.gpkg") == [1, 1, 1, 2, 2, 2]
    assert run("partition in.gpkg --units well --parts 5 --tolerance 1 -o a.gpkg")[0] == 0
    assert len(set(along_the_row("a.gpkg")[1:3])) == 1
    line = "partition in.gpkg --weights POP --weights one --within state --dissolve -o a.gpkg"
    assert run(line)[0] == 0
    out = geopandas.read_file("a.gpkg")
    assert out.drop(columns="geometry").to_dict("list") == {
        "label": [1, 2],
        "cells": [3, 3],
        "POP": [5, 3],
        "one": [3, 3],
    }
    assert out.geometry[0].equals(shapely.box(800e3, 9_798e3, 803e3, 98e5))


def test_rebalance_replaces_the_labels_and_partition_keeps_them(run):
    saved(counties(label=np.array([2, 2, 2, 2, 2, 1])[ORDER]), "in.gpkg")
    assert run("rebalance in.gpkg --weights POP --strict -o in.gpkg")[0] == 0
    assert along_the_row("in.gpkg") == [2, 2, 1, 1, 1, 1]
    assert "kept as label_1" in run("partition in.gpkg --within label -o out.shp")[2]
    assert along_the_row("out.shp", "label_1") == along_the_row("out.shp") == [2, 2, 1, 1, 1, 1]


def test_seeds_on_a_layer_and_their_names(run):
    saved(frame := counties(), "in.gpkg")
    east, west = frame.centroid.to_crs(4326)[[2, 1]]
    seeds = f'lon,Name,lat\n{east.x},"East, ""E""",{east.y}\n{west.x},Wést,{west.y}\n'
    assert run("grow --space in.gpkg --weights POP --strict -o out.gpkg", seeds)[0] == 0
    assert along_the_row("out.gpkg", "seed_name") == ["Wést"] * 2 + ['East, "E"'] * 4
    assert run("rebalance out.gpkg --strict -o out.gpkg")[0] == 0
    assert along_the_row("out.gpkg", "seed_name") == ["Wést"] * 3 + ['East, "E"'] * 3
    assert "seed 1, at x 0, y 0, lies in no feature" in run("grow --space in.gpkg", "x,y\n0,0")[2]


def test_csv_holds_no_formula(run):
    texts = ["=1+1", "+1", "-a", "@b", 'x,"y"\nz', "\t=1"]
    saved(counties(**{"=t": texts, "low": [-1] * 6}), "in.gpkg")
    assert run("partition in.gpkg --parts 1 -o out.csv")[0] == 0
    with open("out.csv", newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    assert header == ["POP", "'=t", "low", "label"]
    assert [row[1] for row in rows] == ["'" * (text[0] != "x") + text for text in texts]
    assert {(row[2], row[3]) for row in rows} == {("-1", "1")}


def test_islands_and_bridges(run):
    saved(counties().drop(index=0), "in.gpkg")
    assert "--bridges auto" in run("partition in.gpkg --parts 1")[2]
    for bridges in "auto", "-":
        assert run(f"partition in.gpkg --parts 1 --bridges {bridges}", "3 4\n")[1] == "1\n" * 5


def test_a_geopackage_of_several_layers(run):
    saved(counties(), "in.gpkg", layer="all")
    saved(counties()[:1], "in.gpkg", layer="one")
    assert "2 layers; choose among all, one" in run("partition in.gpkg")[2]
    assert run("partition in.gpkg:one --parts 1")[1] == "1\n"
    geotiff("a.tif", np.ones((2, 6), "u1"), METRES, UTM)
    assert (
        run("partition a.tif --within in.gpkg --variable one --parts 1")[1] == "0 0 0 1 0 0\n" * 2
    )
    for line in "in.gpkg:all", "a.tif --within in.gpkg:all":
        assert "other layers would be lost" in run(f"partition {line} -o in.gpkg")[2]


def test_geojson_keeps_its_ids(run):
    collection = json.loads(counties().to_json())
    for number, feature in enumerate(collection["features"]):
        feature["id"] = 900 - number
    for name in "a.geojson", "a.csv":
        assert run(f"partition -o {name}", json.dumps(collection))[0] == 0
    features = json.loads(Path("a.geojson").read_text())["features"]
    assert (
        [each["id"] for each in features]
        == [*pandas.read_csv("a.csv").id]
        == [*range(900, 894, -1)]
    )


def test_labels_may_be_null_but_not_text(run):
    saved(counties(label=pandas.array([None, 1, 1, 1, 1, 1], "Int64"), text=[*"abcdef"]), "a.shp")
    assert run("rebalance a.shp")[1].split() == [*"011111"]
    assert "column text is text" in run("rebalance a.shp --labels text")[2]
    os.remove("a.dbf")
    assert "its .dbf must lie beside it" in run("partition a.shp")[2]


def test_a_shapefile_is_replaced_whole(run):
    saved(counties(), "out.shp")
    Path("out.qix").write_text("stale")
    with warnings.catch_warnings(action="ignore"):
        saved(counties().set_crs(None, allow_override=True), "in.gpkg")
    assert run("partition in.gpkg -o out.shp")[0] == 0
    assert sorted(os.listdir()) == ["in.gpkg", "out.cpg", "out.dbf", "out.shp", "out.shx"]


def test_no_other_file_is_followed(run):
    saved(counties(), "real.gpkg")
    source = f"<SrcDataSource>{os.path.abspath('real.gpkg')}</SrcDataSource>"
    note = f"<OGRVRTDataSource><OGRVRTLayer name='real'>{source}</OGRVRTLayer></OGRVRTDataSource>"
    Path("a.json").write_text(json.dumps({"note": note}))
    assert run("partition a.json")[0] == 1
    linked = {"properties": {"href": "real.prj"}, "type": "link"}
    text = json.dumps(json.loads(counties().to_json()) | {"crs": linked})
    assert "never followed" in run("partition", text)[2]


@pytest.mark.parametrize("format", FORMATS)
def test_a_file_cut_short(run, format):
    saved(counties(), name := f"in.{format}")
    Path(name).write_bytes(Path(name).read_bytes()[: os.path.getsize(name) * 9 // 10])
    status, out, said = run(f"partition {name}")
    assert (status, out, name in said) == (1, "", True)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("partition in.gpkg -o a.tif", "a layer has no .tif"),
        ("partition in.gpkg --simplify 1 -o a.gpkg", "--simplify is for a raster"),
        ("partition in.gpkg --dissolve", "--dissolve needs -o"),
        ("partition in.gpkg -o a.topojson", "use .txt, .csv"),
        ("box-cut in.gpkg", "which is a layer"),
        ("partition - --within in.gpkg", "only over a georeferenced raster"),
        ("partition - --simplify 1", "--simplify needs -o with a layer"),
    ],
)
def test_nothing_is_ignored(run, line, message):
    saved(counties(), "in.gpkg")
    status, _, said = run(line, "1 1 1")
    assert (status > 0, message in said) == (True, True)


@pytest.mark.parametrize("crs", [UTM, "EPSG:4326"])
def test_a_layer_over_a_raster(run, crs):
    geotiff("people.tif", np.ones((2, 7), "u1"), METRES, UTM)
    saved(counties(state=np.array([*"bbbbaa"])[ORDER]).to_crs(crs), "in.gpkg")
    for name in "in.gpkg:state", "in.gpkg:in:state":
        status, out, said = run(f"partition people.tif --within {name}")
        assert (status, out) == (0, "2 2 2 2 1 1 0\n" * 2)
        assert "in no region: 2 cells, with 14.29% of the weight" in said
    assert run("partition people.tif --within in.gpkg --parts 6")[1] == "2 4 6 1 5 3 0\n" * 2
    assert run("partition people.tif --units in.gpkg:state --parts 4 --tolerance 1")[0] == 0


@pytest.mark.parametrize("lon", [[90, 180, 270], [90, 185, 270]])
def test_a_layer_over_longitudes_from_0(run, lon):
    netcdf("a.nc", {"v": ("lat lon", np.ones((2, 3)), {})} | axes([0.0, 10], np.float64(lon)))
    halves = [shapely.box(0, -20, 120, 20), shapely.box(-120, -20, 0, 20)]
    saved(geopandas.GeoDataFrame(geometry=halves, crs=4326), "in.gpkg")
    assert run("partition a.nc --within in.gpkg")[1] == "1 0 2\n" * 2


@pytest.mark.parametrize("table", ["old.csv", "old.tsv"])
def test_a_written_table_gives_its_labels_and_other_columns(run, table):
    notes = ['x,"y"\nz', None, "Ward #3", "=1", "a\tb", "#6"]
    frame = counties(note=notes, share=[0.5, np.nan, 1, 2, 3, 4])
    saved(frame[["note", "POP", "share", "geometry"]], "in.gpkg")
    labels = run("partition in.gpkg --weights POP --strict")[1]
    assert run(f"partition in.gpkg --weights POP --strict -o {table}")[0] == 0
    for flags in f"--labels {table} --weights POP", f"--labels {table}:label --weights {table}:pop":
        status, out, said = run(f"rebalance in.gpkg {flags}")
        assert (status, out, "moved 0.00%" in said, "warning" in said) == (0, labels, True, False)
    assert "no column 'zone'" in run(f"rebalance in.gpkg --labels {table}:zone")[2]


def test_a_table_of_regions_is_not_taken_for_labels(run):
    saved(counties(), "in.gpkg")
    assert run("partition in.gpkg --dissolve -o two.csv")[0] == 0
    assert "2 numbers, not one for each of the 6" in run("rebalance in.gpkg --labels two.csv")[2]


def test_rebalance_keeps_a_column_of_labels_that_it_did_not_read(run):
    saved(counties(label=[7] * 6), "in.gpkg")
    assert run("rebalance - --space in.gpkg -o out.gpkg", "1 1 1 1 1 1")[0] == 0
    assert (along_the_row("out.gpkg", "label_1"), along_the_row("out.gpkg")) == ([7] * 6, [1] * 6)
