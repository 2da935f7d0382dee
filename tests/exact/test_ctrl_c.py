"""Ctrl-C stops one large grid in mid-kernel."""

import signal

import numpy as np
import pytest

from gridfast import assemble, fill_triangle, generate, snake_cut

CASES = {
    "fill": lambda: (fill_triangle, [np.arange(1, 6501, dtype=np.int32)], (6500, 6500)),
    "cut": lambda: (snake_cut, [np.ones((1500, 1500), bool), 1500**2], (1500, 1500)),
    "square": lambda: (assemble, [generate.links(2400, shuffle=False)], (2400, 2400)),
    "chain": lambda: (assemble, [generate.links((1, 1 << 22), shuffle=False)], (1, 1 << 22)),
}


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="no interval timers here")
@pytest.mark.parametrize("case", CASES)
def test_the_result_is_left_unfinished(case):
    job, arguments, shape = CASES[case]()
    out = np.zeros(shape, np.int32)
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):  # noqa: PT012
            signal.setitimer(signal.ITIMER_REAL, 0.001)
            job(*arguments, out=out)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
    assert out[-1, -1] == 0
