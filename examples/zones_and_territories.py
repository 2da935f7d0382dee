"""From a population GeoTIFF: equal zones, a territory for each depot, and next year's zones."""

import matplotlib.pyplot as plt
import numpy as np
import rasterio
from scipy import ndimage

import gridfast

# A made-up island, with cells of 100 m, in two years. Any population raster will do in its place.
noise = np.random.default_rng(5).normal(size=(3, 300, 300))
coast, towns, growth = (f / f.std() for f in map(ndimage.gaussian_filter, noise, (14, 9, 30)))
land = np.hypot(*np.indices((300, 300)) - 150) + 12 * coast < 120
place = {"crs": "EPSG:32633", "transform": rasterio.Affine(100, 0, 5e5, 0, -100, 4e6)}
layout = {"width": 300, "height": 300, "count": 1, "dtype": "float32", "nodata": -1}
for year, density in {2025: np.exp(towns), 2026: np.exp(towns + 0.08 * growth)}.items():
    with rasterio.open(f"people-{year}.tif", "w", **place, **layout) as file:
        file.write(np.where(land, density, -1), 1)

people, later = (gridfast.io.read_raster(f"people-{year}.tif") for year in (2025, 2026))
zones = gridfast.partition(people, 30, style="round", bridges="auto")
depots = np.array([(90, 110), (100, 200), (150, 150), (200, 90), (210, 190)])
territories = gridfast.grow(~people.mask, depots, weights=people, bridges="auto")

new_zones = gridfast.rebalance(zones, later, bridges="auto")
gridfast.io.write_grid("zones-2026.geojson", new_zones, like="people-2026.tif")
moved = new_zones != zones
print(f"{later[moved].sum() / later.sum():.1%} of the people change zone")

figure, axes = plt.subplots(1, 4, figsize=(10, 2.8), layout="tight")
axes[0].imshow(people, norm="log", cmap="YlOrBr")
for ax, labels in zip(axes[1:], (zones, territories, new_zones), strict=True):
    gridfast.plot(labels, ax)
axes[2].plot(depots[:, 1], depots[:, 0], "k^")
axes[3].imshow(np.ma.masked_equal(moved, False), cmap="gray", alpha=0.6)
for ax, title in zip(axes, ("people", "zones", "territories", "next year's zones"), strict=True):
    ax.set(title=title, xticks=[], yticks=[])
figure.savefig("zones_and_territories.png", dpi=90)
