"""The first few hundred drawn cases. `make sanitize-regions` and `make fuzz` run many more."""

import inspect
from operator import attrgetter

import numpy as np
import pytest
from region_cases.cases import JOBS, draw_case
from region_cases.checking import check_case, repeating_line

import gridfast

NUMBERS = range(300)


@pytest.fixture(scope="module", params=JOBS)
def cases(request):
    return {number: case for number in NUMBERS if (case := draw_case(number)).job == request.param}


def test_every_promise_is_kept(cases):
    verdicts = []
    for number, case in cases.items():
        try:
            verdicts.append(check_case(case))
        except Exception as error:
            error.add_note(f"To repeat it: {repeating_line(number)}")
            raise
    assert verdicts.count("refused") < 0.2 * len(cases)


def test_every_argument_is_drawn(cases):
    (job,) = {case.job for case in cases.values()}
    drawn = {name for case in cases.values() for name in case.arguments}
    assert drawn == set(inspect.signature(getattr(gridfast, job)).parameters)


def test_a_number_repeats_its_case_and_prints_as_the_call(cases):
    for number, case in list(cases.items())[:40]:
        pasted = eval(str(draw_case(number)), {"np": np, "Space": gridfast.Space, case.job: dict})
        assert pasted.keys() == case.arguments.keys()
        for name, value in case.arguments.items():
            parts = np.ma.getdata, np.ma.getmaskarray
            if isinstance(value, gridfast.Space):
                parts = map(attrgetter, ["edges", "lengths", "points"])
            if isinstance(value, dict):
                parts = (
                    [repr] if name != "weights" else [lambda each: np.ma.stack([*each.values()])]
                )
            for part in parts:
                np.testing.assert_array_equal(part(pasted[name]), part(value), strict=True)
