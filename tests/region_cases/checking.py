"""Running one case against all that its job promises."""

import numpy as np

import gridfast
from region_cases.calls import Call
from region_cases.cases import JOBS


def repeating_line(number):
    return f"make sanitize-regions CASES={number}"


def check_case(case):
    """Returns "refused", "warned" or "met"."""
    job, call = JOBS[case.job], Call(getattr(gridfast, case.job), case.arguments)
    ground = job.ground_of(call)
    refusal = ground.is_refused or job.refusal(call, ground)
    try:
        labels, messages = call.again()
    except gridfast.GridError as error:
        if refusal or refusal is None:
            return "refused"
        raise AssertionError(f"good input is refused: {error}") from error
    assert not refusal, "bad input is not refused"
    assert labels.shape == ground.inside.shape, "the result has another shape"
    assert not labels[~ground.inside].any(), "a region leaves the space"
    assert ground.keeps_units(labels), "a unit is divided"
    held = np.unique(np.stack([labels, ground.districts])[:, labels > 0], axis=1)[0]
    assert len(held) == len(set(held)), "a region lies in two districts"
    job.check(call, ground, labels, messages)
    _check_repeats(call, [*job.equivalents(call), *_equivalents(call, ground)], labels, messages)
    return "warned" if messages else "met"


def _equivalents(call, ground):
    """Those of every job."""
    if isinstance(call.bridges, str):
        yield {"bridges": ground.bridges}
    if isinstance(call.weights, np.ndarray) and call.weights.dtype.kind != "f":
        weights = call.weights.copy()
        np.ma.getdata(weights)[~ground.inside] = 100
        yield {"weights": weights}


def _check_repeats(call, equivalents, labels, messages):
    def repeats(changes):
        again, said = call.again(**changes)
        return np.array_equal(again, labels) and said == messages

    # One call tries them all. Only a failure is worth more, to find which is to blame.
    if not repeats({name: value for each in equivalents for name, value in each.items()}):
        assert repeats({}), "the same call gives another result"
        blamed = [name for each in equivalents if not repeats(each) for name in each]
        raise AssertionError(f"the result depends on what it should not: {blamed}")
