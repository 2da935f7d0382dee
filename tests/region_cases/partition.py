"""Calls of `partition`, and its promises."""

import math
import re

import numpy as np
from region_checks import boundary

from region_cases import amounts, several, spaces
from region_cases.balance import NUMBER, ROUNDING, Balance, count_of, held_weights, number_in
from region_cases.drawing import OMITTED, one_of, pick
from region_cases.ground import Ground, has_regions, inside_of


def draw_parts(rng, draft):
    cells, side = int(draft.inside.sum()), math.gcd(*draft.inside.shape[-2:])
    count = amounts.draw_count_on(rng, Ground.of_draft(draft))
    if rng.random() < 0.05:
        return pick(rng, cells + 1, min(math.ceil(cells / side**2), amounts.MOST_REGIONS))
    return pick(rng, count, count, amounts.draw_shares(rng, count))


def draw_limits(rng, draft):
    """Mostly such that a few counts near the drawn one could keep to them."""
    if rng.random() < 0.75 or np.ndim(draft.count):
        return OMITTED
    if isinstance(draft.weights, dict):
        return several.for_some(rng, draft.weights, lambda n: _limits(rng, draft, draft.weights[n]))
    return _limits(rng, draft, draft.weights)


def _limits(rng, draft, weights):
    mean = float(held_weights(weights, draft.inside).sum()) / draft.count
    low, high = (mean * (1 + sign * pick(rng, 0, 0.02, 0.2, 0.5)) for sign in (-1, 1))
    return pick(rng, (low, high), (low, None), (None, high), (0, math.ceil(high)))


def draw_given_parts(rng, draft):
    return draft.count if draft.limits is None or rng.random() < 0.4 else OMITTED


def draw_tolerance(rng, draft):
    if draft.limits is not None:
        return OMITTED
    if isinstance(draft.weights, dict) and rng.random() < 0.5:
        return several.for_some(rng, draft.weights, lambda _: pick(rng, 0, 0.001, 0.05, 0.3, 1))
    return amounts.draw_tolerance(rng, draft)


DRAWS = {
    "_inside": spaces.draw_inside,
    "_hiding": spaces.draw_hiding,
    **spaces.WHERE,
    "space": spaces.the_drawn_space,
    "_one_weight": amounts.draw_weights,
    "weights": several.draw_weights,
    "_count": draw_parts,
    "limits": draw_limits,
    "parts": draw_given_parts,
    "mask": spaces.draw_mask,
    "tolerance": draw_tolerance,
    "strict": amounts.draw_strict,
    "effort": one_of(*[OMITTED] * 4, 0, 1e-9, 0.005, 0.02),
    "connected": one_of(OMITTED, OMITTED, OMITTED, True, False, False),
    "islands": one_of(OMITTED, "error", "drop", "attach", "attach", "split", "split", "split"),
    "style": one_of(OMITTED, "short", "round"),
    "roughness": amounts.draw_roughness,
    "rng": amounts.draw_rng,
    "workers": one_of(OMITTED, OMITTED, 1, 2, 5, -1),
}


def ground_of(call):
    every = call.weights.values() if isinstance(call.weights, dict) else [call.weights]
    return Ground(np.all([inside_of(each, call.mask) for each in every], axis=0), call)


def refusal(call, ground):
    districts = ground.each_district()
    lands = districts
    is_joined = call.islands == "error" and not call.connected
    if call.islands != "split" and not is_joined:
        lands = [ground.largest_pieces(each)[0] for each in districts]
    if call.islands == "error" and not is_joined and ground.pieces.max() > len(districts):
        return True
    if call.limits is not None and (isinstance(call.weights, dict) or _may_rule_out(call, ground)):
        return None
    count = len(districts) if call.parts is None else count_of(call.parts)
    is_refused = not len(districts) <= count <= (sum(lands) * ground.nodes).sum()
    # Of two pieces with as many cells, either may count as the largest.
    is_open = ground.units.any() and any(len(ground.largest_pieces(each)) > 1 for each in districts)
    return None if is_open and call.islands != "split" else is_refused


def _may_rule_out(call, ground):
    """False only where the totals surely allow the limits."""
    held = ground.gathered(np.where(ground.inside, np.ma.getdata(call.weights), 0).astype(float))
    low, high = call.limits[0] or 0, call.limits[1] or np.inf
    if call.islands == "drop" or not held.any() or held.max() / 1e8 > held[held > 0].min():
        return True
    # Whole weights, or equal ones, add up only in steps.
    cells = np.ma.getdata(call.weights)[ground.inside].astype(float)
    if step := cells[0] if not np.ptp(cells) else not (cells % 1).any():
        low, high = np.ceil(low / step) * step, np.floor(high / step) * step
    fewest = most = 0
    for district in ground.each_district():
        own = held[district & ground.nodes]
        needs = max(math.ceil(own.sum() / (high or 1) * (1 + ROUNDING)), 1)
        fills = min(np.minimum(own, low).sum() / low * (1 - ROUNDING) if low else np.inf, len(own))
        if needs > fills or high < own.max():
            return True
        fewest, most = fewest + needs, most + int(fills)
    return call.parts is not None and not fewest <= call.parts <= most


def equivalents(call):
    yield {"workers": 3 if call.workers == 1 else 1}
    if call.roughness:
        yield {"style": "round" if call.style == "short" else "short"}
    elif not call.effort:
        yield {"rng": None}


def check(call, ground, labels, messages):
    is_several = isinstance(call.weights, dict)
    if is_several:
        several.check_balance(call, ground, labels, messages)
    call.parts = labels.max() if call.parts is None else call.parts
    _check_connection(call, ground, labels)
    if not is_several:
        _check_one_weight(call, ground, labels, messages)


def _check_one_weight(call, ground, labels, messages):
    balance = Balance.of_parts(labels, call, ground, call.parts)
    balance.assert_told(messages)
    if messages and call.connected and len(np.unique(ground.pieces[labels > 0])) > 1:
        check_island_named(call, ground, labels, balance, messages[0])
    if call.effort:
        _check_effort(call, ground, labels, balance)
    if call.style == "short" and not call.roughness:
        _check_lattice(call, ground, labels)
    elif messages and not (call.strict or call.limits or call.effort):
        short, _ = call.again(style="short", roughness=0)
        least = Balance.of_parts(short, call, ground, call.parts).misses.max()
        is_as_good = balance.misses.max() <= max(least, 1) * (1 + ROUNDING)
        assert is_as_good, "round parts miss the balance by more than short ones"


def _check_effort(call, ground, labels, balance):
    plain, messages = call.again(effort=0)
    assert plain.max() == labels.max(), "effort changes the count"
    before = Balance.of_parts(plain, call, ground, call.parts)
    assert balance.is_out.sum() <= (~before.is_in).sum(), "effort puts more parts out"
    is_plain = labels.ndim == 2 and not np.any(call.wrap) and not len(ground.bridges)
    if not messages and is_plain and call.space is None:
        assert boundary(labels) <= boundary(plain), "effort lengthens the boundary"


def check_island_named(call, ground, labels, balance, message):
    if "subdivide" in message and not re.search("island|district|may allow", message):
        return
    if "the mask may allow no better" in message:
        worst = int(re.search(r": part (\d+)", message)[1])
        assert len(np.unique(ground.pieces[labels == worst])) == 1, f"islets unnamed: {message}"
        return
    held = held_weights(call.weights, labels > 0)
    if said := re.search(rf"district (\d+) weighs ({NUMBER})", message):
        weight = held[ground.districts == int(said[1])].sum()
        assert balance.agrees(number_in(said[2]), weight), f"a wrong weight: {message}"
        return
    said = re.search(rf"island at cell \(?(.*?)\)? weighs ({NUMBER})", message)
    assert said, f"the warning names no island: {message}"
    piece = ground.pieces[tuple(map(int, said[1].split(",")))]
    weight = held[ground.pieces == piece].sum()
    assert piece, f"the warning names a cell outside: {message}"
    assert balance.agrees(number_in(said[2]), weight), f"a wrong weight of an island: {message}"


def _check_connection(call, ground, labels):
    if call.islands != "drop":
        assert np.array_equal(labels > 0, ground.inside), "the labels do not cover just the space"
    if call.islands != "drop" and call.connected:
        ground.assert_split(labels, count_of(call.parts))
    before = 0
    for district in ground.each_district():
        own, lands = (labels - before) * (district & (labels > 0)), ground.largest_pieces(district)
        assert has_regions(own, own.max()), "the labels do not run in order of district"
        if call.islands == "drop":
            lands = [land for land in lands if np.array_equal(own > 0, land)]
            assert lands, "the labels do not cover just the largest piece"
        on_land = (ground.are_connected(own * land, own.max()) for land in lands)
        is_free = call.islands == "split" or not call.connected
        assert is_free or any(on_land), "a part is not one piece of the largest"
        before += own.max()
    assert before == count_of(call.parts), "there are too few parts"


def _check_lattice(call, ground, labels):
    """Only for exact squares, since the docs do not say how near is near."""
    is_plain = labels.ndim == 2 and not np.any(call.wrap) and not len(ground.bridges)
    is_plain &= call.space is None and call.units is None and call.within is None
    if not is_plain or np.ndim(call.parts) or not ground.inside.all():
        return
    (rows, cols), side = labels.shape, math.isqrt(labels.size // call.parts)
    fits = side**2 * call.parts == labels.size and rows % side == cols % side == 0
    if fits and not np.ptp(held_weights(call.weights, ground.inside)):
        lattice = (rows // side - 1) * cols + (cols // side - 1) * rows
        assert boundary(labels) <= lattice, "a uniform rectangle does not get its lattice"
