"""Raster files written by the libraries themselves. A test that needs a missing one is skipped."""

import numpy as np
import pytest

UTM, LONLAT = "EPSG:32735", "EPSG:4326"
DEGREES = (0.5, 0, 30, 0, -0.5, 2)
METRES = (1000, 0, 800_000, 0, -1000, 9_800_000)


def geotiff(path, cells, transform=DEGREES, crs=LONLAT, *, change=None, **settings):
    rasterio = pytest.importorskip("rasterio")
    bands = np.asarray(cells).reshape(-1, *np.shape(cells)[-2:])
    settings = {"driver": "GTiff", "transform": rasterio.Affine(*transform), "crs": crs} | settings
    count, height, width = bands.shape
    size = {"count": count, "height": height, "width": width, "dtype": bands.dtype}
    with rasterio.open(path, "w", **size, **settings) as file:
        file.write(bands)
        if change:
            change(file)
    return path


def netcdf(path, variables, format="NETCDF4"):
    """Each variable, perhaps in a group, is (dimensions, values, attributes), stored as given."""
    pytest.importorskip("xarray")
    with pytest.importorskip("netCDF4").Dataset(path, "w", format=format) as file:
        for name, (dims, values, attributes) in variables.items():
            values, attributes = np.asarray(values), dict(attributes)
            for dim, size in zip(dims.split(), values.shape, strict=True):
                if dim not in file.dimensions:
                    file.createDimension(dim, size)
            fill = attributes.pop("_FillValue", None)
            variable = file.createVariable(name, values.dtype, dims.split(), fill_value=fill)
            variable.set_auto_maskandscale(False)
            variable.setncatts(attributes)
            variable[...] = values
    return path


def axes(lat, lon):
    return {
        "lat": ("lat", lat, {"units": "degrees_north"}),
        "lon": ("lon", lon, {"units": "degrees_east"}),
    }


def sampled(path, points):
    """The values that GDAL finds at these (x, y)."""
    with pytest.importorskip("rasterio").open(path) as file:
        return [int(values[0]) for values in file.sample(points)]


def centres(shape, transform):
    rows, cols = np.indices(shape).reshape(2, -1) + 0.5
    a, b, c, d, e, f = transform
    return list(zip(a * cols + b * rows + c, d * cols + e * rows + f, strict=True))
