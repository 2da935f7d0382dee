"""The vector scanner against the plain one and against Python, at every alignment and end."""

import numpy as np
import pytest

from gridfast._core import cpu
from gridfast.io import read_raster
from gridfast.io.text.scan_kernel import scan_rows


def scan(text, start, width, separator=" ", dtype=np.int32, capacity=None):
    # An exact copy, so that the sanitizer sees any read past the end.
    data = np.frombuffer(text, np.uint8).copy().data
    out = np.zeros(len(text) if capacity is None else capacity, dtype)
    view = out.view(np.uint8).data.cast("i" if dtype == np.int32 else "q")
    padded, lengths = separator != ",", np.zeros(0, np.int32)
    roles = b"n" * width
    found, fault = scan_rows(data, start, separator.encode(), padded, roles, True, view, lengths)
    return out[: found["count"]].tolist(), found["rows"], fault


def on_every_path(*arguments, **options):
    before, results = cpu.current_path(), []
    try:
        for path in cpu.available_paths():
            cpu.use_path(path)
            results.append(scan(*arguments, **options))
    finally:
        cpu.use_path(before)
    assert all(result == results[-1] for result in results)
    return results[0]


def table(seed, rows, width, most_digits):
    random = np.random.default_rng(seed)
    sizes = 10 ** random.integers(1, most_digits + 1, (rows, width), dtype=np.int64)
    return random.integers(-sizes // 3, sizes)


def as_text(values, separator=" ", line_end="\n"):
    return "".join(separator.join(map(str, row)) + line_end for row in values).encode()


@pytest.mark.parametrize(("separator", "line_end"), [(" ", "\n"), (",", "\r\n"), ("\t", "\r")])
@pytest.mark.parametrize(("width", "digits"), [(1, 1), (4, 7), (4, 9), (3, 18), (700, 6)])
def test_every_alignment(separator, line_end, width, digits):
    values = table(digits, max(2, 2500 // width), width, digits)
    text, dtype = as_text(values, separator, line_end), np.int64 if digits > 9 else np.int32
    for start in range(72):
        found = on_every_path(b"\n" * start + text, start, width, separator, dtype)
        assert found[:2] == (values.ravel().tolist(), len(values))
        assert found[-1] is None


def test_every_end_of_text_and_of_room():
    text = b"\n" * 8 + as_text(table(0, 40, 4, 7))
    for end in range(9, len(text)):
        whole_lines = text[:end].rpartition(b"\n")[0].split()
        found = on_every_path(text[:end], 8, 4)[0]
        assert found[: len(whole_lines)] == list(map(int, whole_lines))
    for capacity in range(160):
        assert on_every_path(text, 8, 4, capacity=capacity)[-1]["reason"].name == "FULL"


@pytest.mark.parametrize(
    "intruder", [b" ", b"\n", b"\r", b"-", b",", b"x", b"#", b"/", b":", b"\xb5", b"9" * 9]
)
def test_an_intruder_at_every_place(intruder):
    text = b"\n" * 8 + as_text(table(1, 16, 4, 7))
    for at in range(8, len(text)):
        for changed in (text[:at] + intruder + text[at:], text[:at] + intruder + text[at + 1 :]):
            values, *_, fault = on_every_path(changed, 8, 4)
            if fault is None:
                lines = [line.partition(b"#")[0] for line in changed.splitlines()]
                assert values == [int(cell) for line in lines for cell in line.split()]


def test_floats_are_rounded_as_python_rounds_them():
    random = np.random.default_rng(0)
    values = random.normal(size=3000) * 10.0 ** random.integers(-320, 300, 3000)
    values[::2] = random.normal(size=1500) * 1000
    cells = [
        format(v, ["", ".18e", ".4f", ".6g", ".40g"][i % 5]) for i, v in enumerate(values.tolist())
    ]
    assert read_raster(" ".join(cells).encode()).tolist() == [list(map(float, cells))]
