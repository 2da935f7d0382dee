"""The hooks for experiments."""

import numpy as np
import pytest
from engine_problems import work_of
from region_checks import coast

from gridfast import partition
from gridfast._regions.engine.tuning import counted, tuned

MASK = coast(np.random.default_rng(0), (120, 150))


def labels():
    return partition(MASK, 12, mask=MASK)


def stages():
    with counted() as found:
        labels()
    return found


def test_other_values_hold_only_within_their_context():
    usual = stages()
    with tuned(passes=0):
        fewer = stages()
        with tuned():
            assert stages() == fewer
        with tuned(passes=5):
            assert stages()["refining"].work > fewer["refining"].work
        assert stages() == fewer
    assert fewer["refining"].work < usual["refining"].work
    assert stages() == usual


def test_an_error_restores_the_values():
    usual = stages()
    with pytest.raises(ZeroDivisionError), tuned(passes=0):
        raise ZeroDivisionError
    assert stages() == usual


def test_a_name_or_a_value_that_does_not_fit_is_refused():
    with pytest.raises(KeyError, match="has no haste, luck"):
        tuned(luck=1, haste=2, passes=1)
    with pytest.raises(TypeError):
        tuned(passes="two")


def test_the_stages_account_for_all_the_work():
    found = stages().values()
    assert sum(stage.work for stage in found) == work_of(labels)
    assert all(0 <= stage.improved <= stage.entered for stage in found)
    assert any(stage.improved for stage in found)


def test_counting_adds_up_changes_no_label_and_ends_with_its_context():
    once = stages()
    with counted() as twice:
        labels()
        watched = labels()
    assert np.array_equal(labels(), watched)
    assert once
    assert {name: vars(stage) for name, stage in twice.items()} == {
        name: {key: 2 * value for key, value in vars(stage).items()} for name, stage in once.items()
    }
