"""Each script that draws a picture runs without a warning, and its result is checked afresh."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from link_checks import share_in_place
from region_checks import assert_connected_regions, boundary, is_balanced

import gridfast
from gridfast import reference

plt = pytest.importorskip("matplotlib.pyplot")

EXAMPLES = Path(__file__).parents[2] / "examples"
pytestmark = pytest.mark.skipif(not EXAMPLES.exists(), reason="the examples are not installed")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")


def run(name, picture="png"):
    """The script's variables."""
    found = runpy.run_path(str(EXAMPLES / f"{name}.py"))
    assert Path(f"{name}.{picture}").stat().st_size > 10_000
    return found


def owners(inner, outer):
    """The label in `outer` of each region of `inner`, which must lie in just one."""
    assert np.array_equal(inner > 0, outer > 0)
    pairs = np.unique(np.stack([inner[inner > 0], outer[inner > 0]]), axis=1)
    assert pairs[0].tolist() == list(range(1, inner.max() + 1))
    return pairs[1]


def worst_miss(labels, weights):
    loads = np.bincount(labels, weights)[1:]
    return abs(loads / loads.mean() - 1).max()


def test_districts_from_polygons():
    geopandas = pytest.importorskip("geopandas")
    counties = run("districts_from_polygons")["counties"]
    assert worst_miss(counties["district"], counties["people"]) <= 0.005
    written = geopandas.read_file("districts.gpkg")
    assert written["district"].tolist() == [1, 2, 3, 4, 5, 6]
    assert (written.count_geometries() == 1).all()
    assert written["people"].sum() == counties["people"].sum()
    assert written.area.sum() == pytest.approx(counties.area.sum())


def test_survey_areas():
    found = run("survey_areas")
    areas, teams, districts = found["areas"], found["teams"], found["districts"]
    for labels in areas, teams:
        assert_connected_regions(labels, labels.max())
    people = np.bincount(areas.ravel(), found["people"].ravel())[1:]
    hectares = np.bincount(areas.ravel())[1:]
    assert people.max() <= 750
    assert hectares.max() <= 400
    assert np.maximum(people / 750, hectares / 400).mean() > 0.9  # few areas are part empty
    assert np.bincount(owners(areas, teams)).max() <= 12
    fewest_teams = np.ceil(np.bincount(owners(areas, districts)) / 12)
    assert (np.bincount(owners(teams, districts)) <= fewest_teams + 1).all()


def test_mesh_with_two_loads():
    found = run("mesh_with_two_loads")
    assert np.unique(found["by_both"]).tolist() == list(range(1, 9))
    assert worst_miss(found["by_sum"], sum(found["loads"].values())) <= 0.02
    for load in found["loads"].values():
        assert worst_miss(found["by_both"], load) <= 0.03
        assert worst_miss(found["by_sum"], load) > 0.3


def test_zones_and_territories(capsys):
    pytest.importorskip("rasterio")
    found = run("zones_and_territories")
    for labels, weights in ("zones", "people"), ("territories", "people"), ("new_zones", "later"):
        assert_connected_regions(found[labels], 5 if labels == "territories" else 30)
        assert worst_miss(found[labels].ravel(), found[weights].filled(0).ravel()) <= 0.011
    assert np.array_equal(found["territories"][tuple(found["depots"].T)], [1, 2, 3, 4, 5])
    assert 0 < float(capsys.readouterr().out.split("%")[0]) < 10
    assert len(json.loads(Path("zones-2026.geojson").read_text())["features"]) == 30


def test_robots_on_a_floor_plan():
    found = run("robots_on_a_floor_plan")
    for labels in found["zones"], found["lanes"]:
        assert np.array_equal(labels > 0, found["floor"])
        assert_connected_regions(labels, 5)
        assert is_balanced(labels, found["minutes"], 5)
    assert boundary(found["zones"]) < boundary(found["lanes"]) / 2


def test_provinces_for_a_game():
    found = run("provinces_for_a_game")
    provinces, land = found["provinces"], found["land"]
    assert np.array_equal(provinces > 0, land)
    realms = owners(provinces, found["realms"])
    assert len(realms) == 250
    assert is_balanced(realms, np.bincount(provinces[land], found["wealth"][land])[1:], 6)


def test_slide_with_wrong_links(capsys):
    found = run("slide_with_wrong_links", "jpg")
    assert len(found["placement"].dropped) > 50
    truth = gridfast.Placement(*np.divmod(found["order"], 32), np.ones(1024, np.int32))
    assert share_in_place(found["placement"], truth) > 0.995
    assert "dropped" in capsys.readouterr().out


def test_million_small_instances(capsys):
    found = run("million_small_instances")
    percent, people, districts = found["worst"]
    assert districts.tolist() == reference.snake_cut(people.tolist(), 4)
    assert percent == found["misses"].max()
    assert percent == pytest.approx(100 * worst_miss(districts.ravel(), people.ravel()))
    assert capsys.readouterr().out.startswith("1,000,000 towns")
