"""The minimum-cost flow, against a linear program."""

import numpy as np
import pytest
from scipy import optimize, sparse

from gridfast._regions.engine.planning.simplex import cheapest_flow

HUB, SLOPES = 0, 5


def arc(tail, head, bends, slopes, flow=0):
    return {"tail": tail, "head": head, "flow": flow, "bend": bends, "slope": slopes, "on": 0}


def random_arcs(rng, nodes, widest, dearest):
    """Those to the hub start anywhere below their last bend, and the others on a bend at 0."""

    def drawn(tail, head):
        bends = rng.integers(1, widest + 1, SLOPES + 1).cumsum()
        bends -= bends[rng.integers(SLOPES)]
        slopes = np.sort(rng.integers(-dearest, dearest + 1, SLOPES))
        flow = int(rng.integers(bends[0], bends[-1])) if head == HUB else 0
        return arc(tail, head, bends.tolist(), slopes.tolist(), flow)

    pairs = rng.integers(1, nodes, (3 * nodes, 2)).tolist()
    spokes = [drawn(node, HUB) for node in range(1, nodes)]
    return spokes + [drawn(tail, head) for tail, head in pairs if tail != head]


def assert_cheapest(arcs, nodes):
    tails, heads, starts, bends, slopes = (
        np.array([each[name] for each in arcs])
        for name in ("tail", "head", "flow", "bend", "slope")
    )
    columns = np.tile(np.arange(len(arcs)), 2)
    outflow = sparse.csr_array((np.repeat([1, -1], len(arcs)), (np.append(tails, heads), columns)))
    flows, widths = np.array(cheapest_flow(arcs, nodes)), np.diff(bends)
    assert ((bends[:, 0] <= flows) & (flows <= bends[:, -1])).all()
    assert np.array_equal(outflow @ flows, outflow @ starts)
    # The program has a variable for each slope of each arc.
    least = optimize.linprog(
        slopes.ravel(),
        A_eq=sparse.kron(outflow, np.ones((1, SLOPES))),
        b_eq=outflow @ (starts - bends[:, 0]),
        bounds=np.column_stack([np.zeros(widths.size), widths.ravel()]),
    )
    cost = (np.clip(flows[:, None] - bends[:, :-1], 0, widths) * slopes).sum()
    assert cost == round(least.fun)


@pytest.mark.parametrize(
    ("widest", "dearest"), [(1, 1), (3, 10), (1000, 1000)], ids=["ties", "small", "large"]
)
def test_random_networks(widest, dearest):
    rng = np.random.default_rng(widest)
    for nodes in [*rng.integers(2, 25, 25).tolist(), 300]:
        assert_cheapest(random_arcs(rng, nodes, widest, dearest), nodes)


@pytest.mark.parametrize("unit", [1, 2**50])
def test_a_surplus_fills_the_cheap_way_and_then_the_dear_one(unit):
    """Node 1 has 10 too many and node 3 lacks them. The way through node 2 is cheap for 6."""
    bends = [unit * bend for bend in (-20, -6, 0, 6, 15, 20)]
    arcs = [
        *(
            arc(node, HUB, bends, [-99, -99, 99, 99, 99], unit * surplus)
            for node, surplus in ((1, 10), (2, 0), (3, -10))
        ),
        arc(1, 2, bends, [-9, -1, 1, 9, 9]),
        arc(3, 2, bends, [-9, -1, 1, 9, 9]),
        arc(1, 3, bends, [-5, -5, 5, 5, 5]),
    ]
    assert cheapest_flow(arcs, 4) == [unit * flow for flow in (0, 0, 0, 6, -6, 4)]
