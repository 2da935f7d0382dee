"""Builds setup.py's extensions with another platform's compiler, and packs them as a wheel."""

import logging
import shutil
import subprocess
import sys
import warnings
from functools import cache
from pathlib import Path

from setuptools import Distribution

ZIG = [sys.executable, "-m", "ziglang", "cc", "-Wno-ignored-optimization-argument", "-target"]


@cache
def project() -> Distribution:
    """What setup.py declares, with its C generated and nothing yet built."""
    from distutils.core import run_setup  # setuptools' copy

    declared = run_setup("setup.py", stop_after="config")
    logging.disable(logging.WARNING)  # a line for each file
    return declared


def compile_all(compiler: list[str], folder: Path, suffix: str, link: list[str]) -> None:
    """Compile what has changed. With no flags to `link` by, stop at object files."""
    for module in project().ext_modules:
        (source,) = module.sources
        target = folder / (module.name.replace(".", "/") + suffix)
        changed = max(Path(name).stat().st_mtime for name in [source, *module.depends, "setup.py"])
        if target.exists() and target.stat().st_mtime > changed:
            continue
        print(f"compiling {target}", flush=True)
        target.parent.mkdir(parents=True, exist_ok=True)
        flags = [*module.extra_compile_args, "-DNDEBUG", "-fPIC", "-Wall"]
        flags += [f"-D{name}={value}" for name, value in module.define_macros]
        flags += [f"-I{path}" for path in module.include_dirs]
        ending = ["-shared", "-s", *link] if link else ["-c"]
        subprocess.run([*compiler, *flags, source, *ending, "-o", target], check=True)


def wheel(compiler: list[str], folder: Path, tag: str, link: list[str]) -> Path:
    suffix = ".pyd" if tag.startswith("win") else ".abi3.so"
    compile_all(compiler, folder / "extensions", suffix, link)
    library, dist = folder / "lib", folder / "dist"
    for stale in (library, dist):
        shutil.rmtree(stale, ignore_errors=True)
    only_modules = shutil.ignore_patterns("*.lib", "*.pdb")
    shutil.copytree(folder / "extensions", library, ignore=only_modules)
    setup = project()
    setup.reinitialize_command("build", reinit_subcommands=True).build_lib = str(library)
    setup.run_command("build_py")
    packer = setup.reinitialize_command("bdist_wheel")
    packer.skip_build, packer.plat_name, packer.dist_dir = True, tag, str(dist)
    packer.py_limited_api = "cp311"
    with warnings.catch_warnings(action="ignore"):  # it uses the deprecated install command itself
        setup.run_command("bdist_wheel")
    return next(dist.glob("*.whl"))
