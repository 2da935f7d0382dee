"""Any array gives the same result or a clear error, whichever function it goes to."""

import sys
import threading
import tracemalloc
import warnings

import numpy as np
import pytest

import gridfast
from gridfast import GridError, assemble, fill_triangle, generate, grow, partition, snake_cut

CASES = {
    "fill_triangle": (fill_triangle, generate.diagonal(12, rng=0)),
    "snake_cut": (snake_cut, generate.weights((9, 12), heaviest=100, rng=0)),
    "assemble": (assemble, generate.links((3, 12), rng=0)),
    "locate": (lambda links: gridfast.locate(links).grid(), generate.links((3, 12), rng=0)),
    "measure": (lambda labels: gridfast.measure(labels).pieces, generate.weights(9, rng=0)),
}
# These take floats or 64 bits, so they refuse fewer values than the cases above.
WIDER_CASES = {
    "partition": (lambda weights: partition(weights, 5), generate.weights(30, heaviest=99, rng=0)),
    "partition mask": (lambda mask: partition(np.ones((9, 9)), 3, mask=mask), np.tri(9, dtype="i")),
    "grow space": (lambda space: grow(space, [(0, 0), (8, 8)], 9), np.tri(9, dtype="i")),
    "grow seeds": (lambda seeds: grow((9, 9), seeds, 9), np.int32([(0, 1), (8, 3), (4, 4)])),
    "grow sizes": (lambda sizes: grow((9, 9), [(0, 0), (8, 8)], sizes), np.int32([30, 7])),
}
EXACT = ["fill_triangle", "snake_cut", "assemble"]


@pytest.fixture(params=CASES)
def case(request):
    return CASES[request.param]


@pytest.fixture(params=CASES | WIDER_CASES)
def any_case(request):
    return (CASES | WIDER_CASES)[request.param]


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


FORMS = {
    "read-only": lambda a: np.frombuffer(a.tobytes(), a.dtype).reshape(a.shape),
    "fortran": np.asfortranarray,
    "strided": lambda a: np.repeat(a, 2, axis=-1)[..., ::2],
    "reversed": lambda a: a[::-1].copy()[::-1],
    "unaligned": unaligned,
    "unaligned int64": lambda a: unaligned(a.astype(np.int64)),
    "big-endian": lambda a: a.astype(">i4"),
    "big-endian int64": lambda a: a.astype(">i8"),
    "list": lambda a: a.tolist(),
    "tuple of rows": tuple,
    "memoryview": memoryview,
    "nothing masked": np.ma.masked_array,
    **{code: lambda a, code=code: a.astype(code) for code in "bhilqefdgO"},
}


@pytest.mark.parametrize("form", FORMS)
def test_any_form_gives_the_same_result_and_stays_unchanged(any_case, form):
    job, array = any_case
    given = FORMS[form](array.copy())
    assert np.array_equal(job(given), job(array))
    assert np.array_equal(given, array)


@pytest.mark.parametrize("code", "BHILQ")
@pytest.mark.parametrize("name", ["fill_triangle", "snake_cut"])
def test_unsigned(name, code):
    job, array = CASES[name]
    assert np.array_equal(job(array.astype(code)), job(array))


@pytest.mark.parametrize("name", EXACT)
def test_a_broadcast_batch(name):
    job, array = CASES[name]
    assert np.array_equal(job(np.broadcast_to(array, (3, *array.shape))), [job(array)] * 3)


def test_memory_mapped(any_case, tmp_path):
    job, array = any_case
    np.save(tmp_path / "array.npy", array)
    assert np.array_equal(job(np.load(tmp_path / "array.npy", mmap_mode="r")), job(array))


@pytest.mark.parametrize("dtype", ["int64", "Int64", "float64"])
def test_pandas(any_case, dtype):
    pandas = pytest.importorskip("pandas")
    job, array = any_case
    frame = (pandas.Series if array.ndim == 1 else pandas.DataFrame)(array).astype(dtype)
    assert np.array_equal(job(frame), job(array))
    # An empty link is no link, and an empty weight is outside.
    if dtype != "int64" and array.shape[-1] != 4 and job is not WIDER_CASES["partition"][0]:
        frame.iloc[1] = None
        with pytest.raises(GridError, match=r"nan|<NA>"):
            job(frame)


@pytest.mark.parametrize(
    ("name", "titles"),
    [("assemble", ["North", "south", "W", "east id"]), ("locate", "nswe"), ("grow seeds", "rc")],
)
def test_a_data_frame_goes_by_its_column_names(name, titles):
    pandas = pytest.importorskip("pandas")
    job, array = (CASES | WIDER_CASES)[name]
    backwards = pandas.DataFrame(array, columns=list(titles)).iloc[:, ::-1]
    assert np.array_equal(job(backwards), job(array))
    with pytest.raises(GridError, match="its columns are"):
        job(backwards.rename(columns={titles[0]: "other"}))


@pytest.mark.parametrize(
    ("dtype", "value", "error", "message"),
    [
        (np.int64, 2**32 + 5, GridError, "4294967301"),
        (np.float64, 2.0**32 + 5, GridError, "4294967301"),
        (np.float32, 2.0**31, GridError, "2147483648"),
        (object, 2**70, GridError, "does not fit"),
        (np.float64, 1.5, GridError, "1.5, not a whole number"),
        (np.float64, np.nan, GridError, "nan"),
        (np.float64, -np.inf, GridError, "inf"),
        (object, None, TypeError, "None"),
        (object, "1", TypeError, "'1', not a number"),
    ],
)
def test_a_value_is_never_wrapped_or_rounded(case, dtype, value, error, message):
    job, array = case
    array = array.astype(dtype)
    array.flat[5] = value
    for given in (array, array.tolist()):
        with pytest.raises(error, match=message):
            job(given)


def test_the_top_of_uint64_is_not_minus_one():
    with pytest.raises(GridError, match="18446744073709551615"):
        assemble(np.full((1, 4), 2**64 - 1, np.uint64))


@pytest.mark.parametrize("name", [*EXACT, "locate"])
def test_masked_cells_are_refused(name):
    job, array = CASES[name]
    masked = np.ma.masked_equal(array, array.flat[5])
    for given in [masked] + [list(masked)] * (array.ndim == 2):
        with pytest.raises(GridError, match="is masked"):
            job(given)


@pytest.mark.parametrize("value", [None, "123", b"123", 5, {1: 1}, {1}, iter([1])])
def test_the_wrong_kind_of_object(case, value):
    with pytest.raises(TypeError, match="must be an array"):
        case[0](value)


@pytest.mark.parametrize("dtype", [complex, str, "m8[s]"])
def test_the_wrong_kind_of_array(case, dtype):
    with pytest.raises(TypeError, match="must hold"):
        case[0](case[1].astype(dtype))


def test_ragged_empty_and_misshapen(case):
    job, array = case
    with pytest.raises(GridError, match=r"ragged: \w+\[1\] has length 3"):
        job([[1, 2, 3, 4], [1, 2, 3]])
    for empty in ([], array[:0]):
        with pytest.raises(GridError, match="empty"):
            job(empty)
    with pytest.raises(GridError, match="its shape is"):
        job(array[None, None])


@pytest.mark.parametrize("name", EXACT)
def test_a_bad_out(name):
    job, array = CASES[name]
    good = job(array)
    for out, error, message in [
        (good[1:], GridError, "shape"),
        (good.astype(np.int64), GridError, "dtype"),
        (good.astype(">i4"), GridError, "dtype"),
        (np.asfortranarray(good), GridError, "C-contiguous"),
        (FORMS["read-only"](good), GridError, "read-only"),
        (good.tolist(), TypeError, "NumPy array"),
        (np.ma.masked_array(good), TypeError, "plain"),
    ]:
        with pytest.raises(error, match=message):
            job(array, out=out)
    memory = np.zeros(array.size + good.size, np.int32)
    memory[: array.size] = array.ravel()
    overlapping = memory[array.size - 1 : -1].reshape(good.shape)
    with pytest.raises(GridError, match="overlaps"):
        job(memory[: array.size].reshape(array.shape), out=overlapping)


def peak_bytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("job", "value"),
    [
        (fill_triangle, np.broadcast_to(np.int64(1), 10**6)),
        (fill_triangle, range(1, 10**9)),
        (snake_cut, np.broadcast_to(1.0, (2**16, 2**15))),
        (snake_cut, [[1] * 2**16] * 2**15),
        (assemble, np.broadcast_to(np.int8(-1), (2**31, 4))),
        (gridfast.locate, np.broadcast_to(np.int8(-1), (2**31, 4))),
        (gridfast.measure, np.broadcast_to(1, (2**16, 2**15))),
        (lambda weights: partition(weights, 2), np.broadcast_to(1, (2**16, 2**15))),
        (lambda space: grow(space, [(0, 0)], 1), np.broadcast_to(True, (2**16, 2**15))),
        (lambda space: grow(space, [(0, 0)], 1), (2**16, 2**15)),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_too_many_cells_are_refused_before_any_copy(job, value):
    def refused():
        with pytest.raises(GridError, match="at most 2,147,483,647"):
            job(value)

    assert peak_bytes(refused) < 10**5


def test_a_failed_allocation_is_a_memory_error():
    with pytest.raises(MemoryError):
        snake_cut(np.broadcast_to(np.int32(1), (2**27, 2**15, 2**15)))


@pytest.mark.parametrize(
    ("job", "array"),
    [(snake_cut, generate.weights(300, rng=0)), (assemble, generate.links(300, rng=0))],
    ids=["snake_cut", "assemble"],
)
def test_int32_input_is_not_copied(job, array):
    out = job(array)
    assert peak_bytes(lambda: job(array, out=out)) < array.nbytes // 20


def test_no_buffer_stays_borrowed_after_an_error(any_case):
    job, array = any_case
    bad = np.full_like(array, -9)
    references = sys.getrefcount(bad)
    for _ in range(20):
        with pytest.raises(GridError) as refusal:
            job(bad)
        del refusal
    assert sys.getrefcount(bad) == references


@pytest.mark.parametrize(
    ("job", "array"),
    [
        (fill_triangle, generate.diagonal(400, rng=0)),
        (lambda weights: snake_cut(weights, 50), generate.weights(300, rng=0)),
        (assemble, generate.links(200, rng=0)),
        (gridfast.locate, generate.links(200, rng=0)),
        (gridfast.measure, generate.weights(200, rng=0)),
        (lambda weights: partition(weights, 5), generate.weights(50, rng=0)),
        (lambda space: grow(space, [(0, 0), (9, 9)], 99), np.ones((50, 50), np.int32)),
    ],
    ids=["fill_triangle", "snake_cut", "assemble", "locate", "measure", "partition", "grow"],
)
def test_an_input_changed_in_mid_call_does_no_harm(job, array, code_path):
    """Any result or a GridError will do. The sanitizer build sees what else happens."""
    shared, stop = array.copy(), threading.Event()
    expected = repr(job(array))

    def scribble():
        random = np.random.default_rng(0)
        while not stop.is_set():
            place = slice(random.integers(array.size), None, random.choice([1, 97, array.size]))
            shared.reshape(-1)[place] = random.choice([0, 1, -1, 2**31 - 1, -(2**31), 77])
            np.copyto(shared, array)

    writer, interval = threading.Thread(target=scribble), sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    writer.start()
    try:
        for _ in range(100):
            with warnings.catch_warnings(action="ignore"):
                try:
                    job(shared)
                except GridError as error:
                    assert str(error)  # noqa: PT017
    finally:
        stop.set()
        writer.join()
        sys.setswitchinterval(interval)
    assert repr(job(shared)) == expected


def test_an_error_about_an_entry_holds_its_argument_and_index():
    with pytest.raises(GridError) as caught:
        snake_cut([[[1, 1], [1, 1]], [[1, 1], [0.5, 1]]])
    assert (caught.value.argument, caught.value.index) == ("weights", (1, 1, 0))


@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.int64, np.float32])
def test_an_array_that_is_converted_in_several_chunks(dtype):
    weights = np.random.default_rng(0).integers(10, size=(1101, 1001), dtype=np.int32)
    labels = snake_cut(np.asfortranarray(weights, dtype), 1000)
    assert np.array_equal(labels, snake_cut(weights, 1000))
