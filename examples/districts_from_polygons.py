"""Draws six districts of whole counties, each within half a percent of an equal population."""

import geopandas
import matplotlib.pyplot as plt
import numpy as np
import shapely

import gridfast

# A made-up state with two cities. geopandas.read_file("counties.gpkg") will do in its place.
random = np.random.default_rng(3)
state = shapely.Polygon([(0, 30), (15, 250), (330, 250), (400, 150), (350, 0), (170, 0), (140, 30)])
seats = 28 * (np.indices((15, 10)).reshape(2, -1).T + random.uniform(0.1, 0.9, (150, 2)))
seats = seats[shapely.contains_xy(state.buffer(-4), *seats.T)]
shapes = shapely.voronoi_polygons(shapely.MultiPoint(seats), extend_to=state, ordered=True).geoms
urban = sum(np.exp(-np.hypot(*(seats - city).T) / 30) for city in [(90, 180), (300, 80)])
people = (random.lognormal(9.6, 0.5, len(seats)) * (1 + 12 * urban)).astype(int)
counties = geopandas.GeoDataFrame({"people": people}, geometry=shapely.intersection(shapes, state))
counties = counties.set_geometry(counties.scale(1000, 1000, origin=(0, 0)), crs="EPSG:5070")

# Without strict, a district could miss by as many people as the largest county has.
# A second of effort goes to shorter borders.
space = gridfast.Space.polygons(counties)
counties["district"] = gridfast.partition(
    counties["people"], 6, space=space, tolerance=0.005, strict=True, effort=1
)
districts = counties.dissolve("district", aggfunc="sum")
districts["miss"] = districts["people"] / districts["people"].mean() - 1
districts.to_file("districts.gpkg")
print(f"the furthest district is {districts['miss'].abs().max():.2%} from an equal share")

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.2), layout="constrained")
counties.plot("people", ax=left, cmap="YlOrBr", legend=True, legend_kwds={"shrink": 0.7})
gridfast.plot(counties["district"], right, space=space)
districts.boundary.plot(ax=right, color="black", lw=1, zorder=3)
for spot, miss in zip(districts.representative_point(), districts["miss"], strict=True):
    right.text(spot.x, spot.y, f"{miss:+.2%}", ha="center", size=9, bbox={"color": "w", "pad": 1})
titles = f"people in {len(counties)} counties", "six districts, and how far each is from equal"
for ax, title in zip((left, right), titles, strict=True):
    counties.boundary.plot(ax=ax, color="black", lw=0.3, alpha=0.4)
    ax.set_title(title)
    ax.set_axis_off()
figure.savefig("districts_from_polygons.png", dpi=90)
