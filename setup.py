"""Compiles the kernels.

GRIDFAST_SANITIZE=address adds bounds checks, AddressSanitizer and UBSan. GRIDFAST_SANITIZE=fuzzer
adds Clang's coverage counters to those. GRIDFAST_INSTRUMENT=profile keeps what a profiler needs,
and GRIDFAST_INSTRUMENT=coverage counts the kernels' lines for gcov.
"""

import os
import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

PACKAGE = Path("src/gridfast")
SANITIZE = os.environ.get("GRIDFAST_SANITIZE", "")
INSTRUMENT = os.environ.get("GRIDFAST_INSTRUMENT", "")
# Cython's memoryview and function support, compiled once: it is most of a small kernel's size.
RUNTIME = PACKAGE / "_core" / "_cython.c"
BUILD_DIR = {
    "": "build",
    "address": "build/sanitize",
    "fuzzer": "build/fuzz",
    "profile": "build/profile",
    "coverage": "build/coverage",
}[SANITIZE or INSTRUMENT]
# Free-threaded Python has no stable ABI.
LIMITED_API = not sysconfig.get_config_var("Py_GIL_DISABLED")

# A wheel is compressed already, and an unpacker in each module would add 2% to it.
MACROS = [("CYTHON_COMPRESS_STRINGS", "0")] + [("Py_LIMITED_API", "0x030B0000")] * LIMITED_API


def compiler_flags() -> tuple[list[str], list[str]]:
    """Flags for compiling and for linking."""
    if sys.platform == "win32":
        return ["/O2", "/fp:precise"], []
    # A fused multiply-add rounds differently, and results must not depend on the CPU.
    exact_floats = "-ffp-contract=off"
    if SANITIZE:
        checks = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
        checks += ["-fsanitize=fuzzer-no-link"] if SANITIZE == "fuzzer" else []
        # Python's own flags hold -fwrapv, which would hide signed overflow from UBSan.
        return [exact_floats, "-O1", "-g1", "-fno-wrapv", "-DGF_SANITIZE", *checks], checks
    if INSTRUMENT == "profile":
        return [exact_floats, "-O3", "-g", "-fno-omit-frame-pointer"], []
    if INSTRUMENT == "coverage":
        return [exact_floats, "-O0", "--coverage"], ["--coverage"]
    if sys.platform == "darwin":
        return [exact_floats, "-O3", "-g0"], ["-Wl,-x"]
    # Only debuggers and profilers read the unwind tables, and nothing needs the stubs for lazy
    # binding. They would be 3% and 2% of the wheel.
    small = ["-fno-asynchronous-unwind-tables", "-fno-plt"]
    return [exact_floats, "-O3", "-g0", "-Wno-unused-function", *small], ["-s"]


def extension(source: Path) -> Extension:
    compile_flags, link_flags = compiler_flags()
    headers = sorted({*source.parent.glob("*.h"), *PACKAGE.glob("_core/*.h")})
    return Extension(
        ".".join(source.relative_to("src").with_suffix("").parts),
        [source.as_posix()],
        include_dirs=[PACKAGE.as_posix()],
        depends=[header.as_posix() for header in headers],
        define_macros=MACROS,
        py_limited_api=LIMITED_API,
        extra_compile_args=compile_flags,
        extra_link_args=link_flags,
    )


if __name__ == "__main__":  # and not one of Cython's worker processes
    modules = cythonize(
        [extension(source) for source in [RUNTIME, *sorted(PACKAGE.rglob("*.pyx"))]],
        shared_utility_qualified_name=extension(RUNTIME).name,
        build_dir=f"{BUILD_DIR}/cython",
        include_path=["src"],
        emit_linenums=bool(INSTRUMENT),
        nthreads=os.cpu_count() if sys.platform == "linux" else 0,
        compiler_directives={
            "language_level": 3,
            "boundscheck": bool(SANITIZE),
            "initializedcheck": bool(SANITIZE),
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
            "show_performance_hints": False,
            "freethreading_compatible": True,
        },
    )
    setup(
        ext_modules=modules,
        options={
            "build": {"build_base": BUILD_DIR},
            "build_ext": {"parallel": os.cpu_count()},
            "bdist_wheel": {"py_limited_api": "cp311"} if LIMITED_API else {},
        },
    )
