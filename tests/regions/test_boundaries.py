"""The length of partition's boundary on masks and uneven weights, against optima and a baseline."""

import numpy as np
import pytest
from region_checks import boundary, coast, coordinate_bisection, drift, ring, serpent

from gridfast import partition


def found(mask, parts, weights=None):
    return boundary(partition(mask if weights is None else weights, parts, mask=mask))


def baseline(mask, parts, weights):
    labels = np.zeros(mask.shape, int)
    labels[mask] = coordinate_bisection(np.argwhere(mask), weights[mask], parts)
    return boundary(labels)


@pytest.mark.parametrize("parts", [2, 9, 30])
def test_a_corridor_is_cut_straight_across(parts):
    assert found(serpent(119, 5), parts) <= 1.1 * 5 * (parts - 1)


@pytest.mark.parametrize("parts", [2, 4, 12])
def test_a_ring_is_cut_once_for_each_part(parts):
    """A cut along an axis has 20 faces, and a slanting one up to 1.41 times as many."""
    assert found(ring(200, 20), parts) <= (1.1 if parts <= 4 else 1.41) * 20 * parts


@pytest.mark.parametrize("across", [2, 3, 4])
def test_rooms_are_parted_at_their_doors(across):
    room = np.pad(np.ones((30, 30), bool), (0, 2))
    room[6:9, 30:] = room[30:, 20:23] = True
    mask = np.tile(room, (across, across))[:-2, :-2]
    doors = 3 * 2 * across * (across - 1)
    assert found(mask, across**2) <= 1.25 * doors


@pytest.mark.parametrize(("parts", "lattice"), [(3, 200), (12, 800), (48, 2000)])
def test_an_l_is_cut_nearly_as_well_as_by_its_lattice(parts, lattice):
    mask = np.ones((200, 200), bool)
    mask[100:, 100:] = False
    assert found(mask, parts) <= 1.15 * lattice


@pytest.mark.parametrize(("parts", "squares"), [(7, 600), (28, 1600)])
def test_a_heavy_quarter_is_cut_nearly_as_well_as_by_smaller_squares(parts, squares):
    weights = np.ones((200, 200))
    weights[:100, :100] = 4
    assert found(weights > 0, parts, weights) <= 1.15 * squares


def test_a_town_in_a_corner_is_cut_off_and_not_cut_through():
    weights = np.ones((200, 200))
    weights[:20, :20] = 99
    assert found(weights > 0, 2, weights) <= 1.1 * 40


def over_baseline(parts, unevenness, has_coast):
    """The baseline's parts may be in pieces."""
    ratios = []
    for rng in map(np.random.default_rng, range(3)):
        mask = coast(rng, (200, 260), 6) | (not has_coast)
        weights = drift(mask.shape, rng, unevenness)
        ratios.append(found(mask, parts, weights) / baseline(mask, parts, weights))
    return np.mean(ratios)


@pytest.mark.parametrize("unevenness", [0, 1])
@pytest.mark.parametrize(("parts", "share"), [(5, 0.6), (24, 0.75), (150, 0.92)])
def test_coasts_are_cut_far_better_than_by_coordinates(parts, share, unevenness):
    assert over_baseline(parts, unevenness, True) <= share


@pytest.mark.parametrize("parts", [5, 24, 150])
def test_uneven_open_ground_is_cut_as_well_as_by_coordinates(parts):
    assert over_baseline(parts, 1, False) <= 1.04
