"""The quick way into a kernel and the one door give the same results and the same errors."""

import importlib
import itertools
import pickle
import sys

import numpy as np
import pytest

from gridfast import GridError, assemble, fill_triangle, generate, snake_cut

pytestmark = pytest.mark.usefixtures("code_path")

JOBS = {
    "fill": (fill_triangle, generate.diagonal(12, rng=0)),
    "cut": (snake_cut, generate.weights((9, 4), heaviest=100, rng=0)),
    "assemble": (assemble, generate.links((3, 12), rng=0)),
}
SCALARS = [-2, -1, 0, 1, 2, 36, 37, 2**32 + 1, 2**64 + 1, True, 1.0, np.int64(1), "1", None, [1, 2]]


def unaligned(array):
    return np.frombuffer(bytearray(1) + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


def layouts(array):
    yield array.copy()
    for dtype in ["?", "i1", "u1", "i2", "u4", "i8", "u8", ">i4", ">i8", "f4", "f8", "O", "m8[s]"]:
        yield array.astype(dtype)
    yield array.view([("field", array.dtype)])
    yield pickle.loads(pickle.dumps(array))
    yield np.broadcast_to(array, array.shape)  # read-only
    yield np.repeat(array, 2, axis=-1)[..., ::2]
    yield from (np.asfortranarray(array), unaligned(array), unaligned(array.astype("i8")))
    yield from (array.T.copy(), array[None], array[:0], array[:-1], array.ravel(), array.flat[0])
    yield from (np.ma.masked_equal(array, array.max()), array.tolist(), memoryview(array))


def inputs(array):
    yield from layouts(array)
    for value in [-2, 0, array.flat[0], 2**31 - 1, 2**31, 2**32 + int(array.flat[5]), -(2**63)]:
        changed = array.astype(np.int64)
        changed.flat[5] = value
        yield from (changed, changed.astype(np.int32))


def outcome(function, array, options):
    try:
        result = function(array, **options)
    except (GridError, TypeError) as error:
        return type(error), str(error), vars(error)
    given = result is options.get("out")
    return type(result), result.dtype, result.tolist(), result.flags.carray, given


@pytest.fixture(params=JOBS)
def job(request):
    return request.param


@pytest.fixture
def agree(job, monkeypatch):
    """Calls the job both ways, and says whether the quick way took the call."""
    module = importlib.import_module(f"gridfast._exact.{job}")
    quick, function = module._quick, JOBS[job][0]

    def compare(array, **options):
        results = []

        def recorded(*arguments):
            results.append(quick(*arguments))
            return results[0]

        monkeypatch.setattr(module, "_quick", recorded)
        either_way = outcome(function, array, options)
        monkeypatch.setattr(module, "_quick", lambda *arguments: None)
        assert either_way == outcome(function, array, options)
        return results[0] is not None

    return compare


def test_the_usual_calls_go_the_quick_way(job, agree):
    function, array = JOBS[job]
    for given in (array, array.astype(np.int64), pickle.loads(pickle.dumps(array))):
        assert agree(given)
        assert agree(given, out=np.empty_like(function(array)))
        assert agree(given, workers=-1)


def test_every_input(job, agree):
    function, array = JOBS[job]
    for given in inputs(array):
        agree(given)
        agree(given, out=np.empty_like(function(array)))


def test_every_out(job, agree):
    function, array = JOBS[job]
    for out in layouts(function(array)):
        agree(array, out=out)


def test_every_scalar(job, agree):
    names = {"fill": [], "cut": ["parts"], "assemble": ["base"]}[job]
    for name, value in itertools.product([*names, "workers"], SCALARS):
        agree(JOBS[job][1], **{name: value})


def test_out_may_touch_the_input_but_not_overlap_it(job, agree):
    function, array = JOBS[job]
    shape, size = function(array).shape, function(array).size
    memory = np.zeros(2 * size + array.size, np.int32)
    source = memory[size : size + array.size].reshape(array.shape)
    source[...] = array
    end = size + array.size
    for start, apart in [(0, True), (1, False), (size, False), (end - 1, False), (end, True)]:
        assert agree(source, out=memory[start : start + size].reshape(shape)) == apart
    assert np.array_equal(source, array)


def test_no_buffer_stays_borrowed(job):
    function, array = JOBS[job]
    outs = list(layouts(function(array)))
    arrays = [each for each in [*inputs(array), *outs] if isinstance(each, np.ndarray)]

    def references():
        return [sys.getrefcount(each) for each in arrays]

    def call_all():
        for given, out in itertools.product(arrays, [None, outs[0], outs[6], outs[-9]]):
            outcome(function, given, {"out": out})

    before = references()
    call_all()
    assert references() == before


@pytest.mark.parametrize("batched", [False, True])
def test_an_error_holds_the_index_of_the_bad_entry(job, batched):
    function, array = JOBS[job]
    array = np.stack([array] * 3) if batched else array.copy()
    array.flat[-3] = -7
    with pytest.raises(GridError) as refusal:
        function(array)
    assert array[refusal.value.index] == -7
    assert refusal.value.argument == {"fill": "diagonal", "cut": "weights"}.get(job, "links")
