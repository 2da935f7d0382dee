"""Builds setup.py's extensions with another platform's compiler, and packs them as a wheel."""

import logging
import os
import shutil
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from setuptools import Distribution, Extension

BUILD = Path("build/platforms")
ZIG = [sys.executable, "-m", "ziglang", "cc", "-Wno-ignored-optimization-argument", "-target"]


@cache
def project() -> Distribution:
    """What setup.py declares, with its C generated and nothing yet built."""
    from distutils.core import run_setup  # setuptools' copy

    declared = run_setup("setup.py", stop_after="config")
    logging.disable(logging.WARNING)  # a line for each file
    return declared


def file_of(module: Extension, suffix: str) -> str:
    return module.name.replace(".", "/") + suffix


def compile_all(compiler: list[str], folder: Path, suffix: str, link: list[str]) -> None:
    """Compile what has changed. With no flags to `link` by, stop at object files."""

    def compile_one(module: Extension) -> None:
        (source,), target = module.sources, folder / file_of(module, suffix)
        changed = max(Path(name).stat().st_mtime for name in [source, *module.depends, "setup.py"])
        if target.exists() and target.stat().st_mtime > changed:
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        flags = [*module.extra_compile_args, "-DNDEBUG", "-fPIC", "-Wall"]
        flags += [f"-D{name}={value}" for name, value in module.define_macros]
        flags += [f"-I{path}" for path in module.include_dirs]
        ending = ["-shared", "-s", *link] if link else ["-c"]
        subprocess.run([*compiler, *flags, source, *ending, "-o", target], check=True)

    modules = project().ext_modules
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(compile_one, modules))
    print(f"{len(modules)} extensions are compiled in {folder}", flush=True)


def cross_wheel(compiler: list[str], tag: str, link: list[str]) -> Path:
    folder, suffix = BUILD / tag / "extensions", ".pyd" if tag.startswith("win") else ".abi3.so"
    compile_all(compiler, folder, suffix, link)
    return pack(folder, suffix, tag)


def native_wheel() -> Path:
    subprocess.run([sys.executable, "setup.py", "--quiet", "build_ext", "--inplace"], check=True)
    return pack(Path("src"), ".abi3.so", "linux_x86_64")


def pack(extensions: Path, suffix: str, tag: str) -> Path:
    setup, library, dist = project(), BUILD / tag / "lib", BUILD / tag / "dist"
    for stale in (library, dist):
        shutil.rmtree(stale, ignore_errors=True)
    setup.get_command_obj("build").build_lib = str(library)
    setup.run_command("build_py")
    for name in (file_of(module, suffix) for module in setup.ext_modules):
        shutil.copy(extensions / name, library / name)
    packer = setup.get_command_obj("bdist_wheel")
    packer.skip_build, packer.plat_name, packer.dist_dir = True, tag, str(dist)
    with warnings.catch_warnings(action="ignore"):  # it uses the deprecated install command itself
        setup.run_command("bdist_wheel")
    return next(dist.glob("*.whl"))
