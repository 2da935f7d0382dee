"""Usage: platforms.py PLATFORM [PYTEST-ARGUMENTS...]

Builds a wheel for another platform, installs it there, and runs every job and the tests.
docs/installing.md lists what each needs. Pythons and their packages stay in ~/.cache/gridfast.
"""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from cross_build import BUILD, ZIG, compile_all, cross_wheel, native_wheel

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "gridfast")
TEST_TOOLS = ["pip", "pytest", "scipy"]
EXTRAS = ["pandas", "matplotlib", "rasterio", "shapely", "xarray", "netCDF4"]
# The newest PyArrow needs NumPy 2, and does not tell pip.
EXTRAS += ["pyproj", "pyogrio", "pyarrow<22", "geopandas", "rioxarray"]
# Emulation is slow, so it gets the vector code and the pinned results.
EMULATED = ["tests/exact", "tests/io/test_scanner.py", "tests/io/test_write.py", "tests/regions"]
EMULATED += ["-k", "not regions or every_platform"]
# Nothing may import the checkout's own build.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
ENVIRONMENT["PIP_ROOT_USER_ACTION"] = "ignore"


def run(*line: str | Path) -> None:
    """Through pipes, since Python under Wine cannot start with a file as a standard stream."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(line, env=ENVIRONMENT, **pipes) as child:
        child.stdin.close()
        while chunk := child.stdout.read1():
            sys.stdout.buffer.write(chunk)
            sys.stdout.flush()
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, line)


def python_for(platform: str, *packages: str) -> Path:
    """A folder with conda-forge's Python for that platform."""
    prefix = CACHE / "-".join([platform, packages[0].replace("=", "-").replace("*", "")])
    if not (prefix / "ready").exists():
        shutil.rmtree(prefix, ignore_errors=True)
        # The solver would ask this machine for the other system's version.
        ENVIRONMENT.update(CONDA_OVERRIDE_OSX="11", CONDA_OVERRIDE_WIN="10")
        where = "--prefix", prefix, "--platform", platform, "--channel", "conda-forge"
        run("micromamba", "create", "--yes", "--quiet", *where, *packages)
        (prefix / "ready").touch()
    return prefix


def provide(site: Path, tag: str, *requirements: str) -> None:
    """Install another platform's wheels with this machine's pip."""
    record, wanted = site / "provided.txt", "\n".join([tag, *requirements])
    if not record.exists() or record.read_text() != wanted:
        # pip does not infer that older glibc tags will do.
        tags = {tag, *(tag.replace("_2_28", older) for older in ("_2_27", "_2_26", "2014"))}
        wheels = "--only-binary=:all:", "--python-version=3.11", *(f"--platform={t}" for t in tags)
        into = "--quiet", "--upgrade", "--no-warn-conflicts", "--target", site
        run(sys.executable, "-m", "pip", "install", *into, *wheels, *requirements)
        record.write_text(wanted)


def emulated(prefix: Path, *qemu: str) -> Path:
    """A script that stands in for sys.executable, so that child processes are emulated too."""
    script, python = prefix / "bin/emulated", shlex.quote(str(prefix / "bin/python3.11"))
    script.write_text(f'#!/bin/sh\nexec {shlex.join(qemu)} -0 "$0" {python} "$@"\n')
    script.chmod(0o755)
    return script


def try_out(python: list[str | Path], package: str | Path, tests: list[str]) -> None:
    afresh = "--no-deps", "--force-reinstall", "--no-warn-script-location"
    run(*python, "-m", "pip", "install", "--quiet", *afresh, package)
    run(*python, "-m", "gridfast", "--version")
    run(*python, "tools/run_all_jobs.py")
    chosen = sys.argv[2:] or tests
    run(*python, "-m", "pytest", "-q", "-pno:cacheprovider", "--ignore=tests/test_docs.py", *chosen)


def windows() -> None:
    """With NumPy 1.26, whose default integer has 32 bits there."""
    prefix = python_for("win-64", "python=3.11")
    shutil.rmtree(prefix / "lib", ignore_errors=True)  # Wine would confuse it with Lib
    needs = "numpy==1.26.*", "colorama", "tzdata", *TEST_TOOLS, *EXTRAS
    provide(prefix / "Lib/site-packages", "win_amd64", *needs)
    compiler = [*ZIG, "x86_64-windows-gnu", f"-I{prefix}/include"]
    built = cross_wheel(compiler, "win_amd64", [f"{prefix}/libs/python3.lib"])
    # Microsoft's C runtime, which came with Python, and not Wine's own.
    ENVIRONMENT.update(WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml=", WINEDEBUG="-all")
    ENVIRONMENT.update(WINEPREFIX=str(CACHE / "wine"), WINEPATH=f"Z:{prefix}/Library/bin")
    run("wine", "winecfg", "-v", "win10")
    try_out(["wine", prefix / "python.exe"], built, [])


def musl() -> None:
    prefix = CACHE / "musl-python-3.11"
    if not (prefix / "ready").exists():
        run("tools/musl_python.sh", prefix)
    # NumPy's newer wheels hold packed relocations, which Debian 12's musl cannot load.
    provide(prefix / "lib/python3.11/site-packages", "musllinux_1_1_x86_64", *TEST_TOOLS)
    compiler = ["musl-gcc", f"-I{prefix}/include/python3.11"]
    built = cross_wheel(compiler, "musllinux_1_2_x86_64", ["-lm"])
    try_out([prefix / "bin/python3.11"], built, [])


def arm64() -> None:
    prefix = python_for("linux-aarch64", "python=3.11", "libstdcxx")
    provide(prefix / "lib/python3.11/site-packages", "manylinux_2_28_aarch64", *TEST_TOOLS)
    compiler = ["aarch64-linux-gnu-gcc", f"-I{prefix}/include/python3.11"]
    built = cross_wheel(compiler, "linux_aarch64", ["-lm"])
    python = emulated(prefix, "qemu-aarch64", "-cpu", "cortex-a72", "-L", "/usr/aarch64-linux-gnu")
    try_out([python], built, EMULATED)


def no_avx2() -> None:
    """The commands that need no NumPy, whose own BLAS may be set to a newer CPU."""
    folder = native_wheel().parent
    ENVIRONMENT["PYTHONPATH"] = str(folder.with_name("lib"))
    native = sys.executable, "-m", "gridfast"
    old = "qemu-x86_64", "-cpu", "Nehalem", *native
    run(*old, "--version")
    for job in ("fill", "cut", "assemble"):
        run(*native, "generate", job, "300", "-o", folder / "input.txt")
        run(*old, job, folder / "input.txt", "-o", folder / "answer.txt")
        run(*native, "check", job, folder / "input.txt", folder / "answer.txt")


def newest() -> None:
    """The wheel built for Python 3.11."""
    python = python_for("linux-64", "python=3.15") / "bin/python"
    run(python, "-m", "pip", "install", "--quiet", "--only-binary=:all:", *TEST_TOOLS)
    try_out([python], native_wheel(), [])


def free_threaded() -> None:
    """pip builds this one, since it cannot use the limited API."""
    python = python_for("linux-64", "python=3.14=*_cp314t") / "bin/python"
    run(python, "-m", "pip", "install", "--quiet", "--only-binary=:all:", *TEST_TOOLS)
    try_out([python], ".", [])


def compile_only() -> None:
    """For the systems that cannot be run here."""
    for platform, target in ("osx-64", "x86_64-macos"), ("osx-arm64", "aarch64-macos"):
        headers = python_for(platform, "python=3.11") / "include/python3.11"
        link = ["-undefined", "dynamic_lookup"]
        compile_all([*ZIG, target, f"-I{headers}"], BUILD / target, ".abi3.so", link)
    # Windows has one set of headers for all CPUs.
    target, headers = "aarch64-windows-gnu", python_for("win-64", "python=3.11") / "include"
    compile_all([*ZIG, target, f"-I{headers}"], BUILD / target, ".obj", [])


PLATFORMS = {
    job.__name__.replace("_", "-"): job
    for job in (windows, musl, arm64, no_avx2, newest, free_threaded, compile_only)
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in PLATFORMS:
        sys.exit(f"{__doc__}\nThe platforms are {', '.join(PLATFORMS)}.")
    try:
        PLATFORMS[sys.argv[1]]()
    except subprocess.CalledProcessError as error:
        sys.exit(f"failed: {shlex.join(map(str, error.cmd))}")
    except FileNotFoundError as error:
        sys.exit(f"{error.filename} is missing; docs/installing.md lists what is needed")
