"""Longitudes and latitudes on the ground of WGS 84, in metres."""

import numpy as np

from gridfast._core.types import Array

_RADIUS = 6_378_137.0  # at the equator
_ECCENTRICITY_SQUARED = 6.69437999014e-3


def metres_per_degree(places: Array) -> Array:
    """Eastwards and northwards, at each longitude and latitude."""
    latitudes = np.radians(places[:, 1])
    squeeze = 1 - _ECCENTRICITY_SQUARED * np.sin(latitudes) ** 2
    normal = np.radians(_RADIUS) / np.sqrt(squeeze)
    east, north = normal * np.cos(latitudes), normal * (1 - _ECCENTRICITY_SQUARED) / squeeze
    return np.column_stack([east, north])


def on_sphere(places: Array) -> Array:
    """Points whose axes run up, east and north at the middle of the places."""
    x, y, z = directions(*places.T).mean(axis=0)
    out, east, polar = directions(places[:, 0] - np.degrees(np.arctan2(y, x)), places[:, 1]).T
    tilt = np.arctan2(z, np.hypot(x, y))
    up, north = out * np.cos(tilt) + polar * np.sin(tilt), polar * np.cos(tilt) - out * np.sin(tilt)
    points: Array = _RADIUS * np.column_stack([up, east, north])
    return points


def stereographic(points: Array) -> Array:
    """Those of `on_sphere` in a plane, where circles are still circles."""
    flat: Array = points[:, 1:] / np.maximum(_RADIUS + points[:, :1], 1)
    return flat


def directions(longitudes: Array, latitudes: Array) -> Array:
    """Unit vectors from the globe's centre, along a new last axis."""
    east, north = np.radians(longitudes), np.radians(latitudes)
    ring = np.cos(north)
    return np.stack([ring * np.cos(east), ring * np.sin(east), np.sin(north)], axis=-1)
