"""Runs the benchmarks, prints their targets, and rewrites their tables in the docs.

Run nothing else meanwhile.
"""

import argparse
import importlib
import os
import platform
import re
import subprocess
import sys
import tomllib
from importlib.metadata import distributions
from pathlib import Path

from gridfast._core.cpu import current_path
from gridfast._core.machine import cpu_name

ROOT = Path(__file__).parents[1]
PAGES = ROOT / "docs" / "performance.md", ROOT / "README.md"

# Each is a module here. Its report() prints its targets and returns the block of the same name.
SECTIONS = [
    "demo",
    "headline",
    "kernels",
    "throughput",
    "batches",
    "memory",
    "partition",
    "spaces",
    "meshes",
    "limits",
    "effort",
    "loads",
    "rebalance",
    "boxes",
    "grow",
    "drawn",
    "locate",
    "measure",
    "text",
    "rasters",
    "interrupts",
]
# These read other people's files, and their report() takes the folder.
WITH_DATA = ["archive", "districts"]


def machine():
    details = ""
    if (info := Path("/proc/cpuinfo")).exists():
        found = re.search(r"cpu family\s*: (\d+)\s*model\s*: (\d+)", info.read_text())
        details = " (family {}, model {})".format(*found.groups()) if found else ""
    compiler = subprocess.check_output(["cc", "--version"], text=True).splitlines()[0]
    return (
        f"{cpu_name()}{details}, {os.cpu_count()} cores, {platform.system()}, "
        f"{current_path()} path.\nPython {platform.python_version()}, {versions()};\n{compiler}."
    )


def versions():
    """Of NumPy, and of what the `bench` extra has installed."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = project["dependencies"] + project["optional-dependencies"]["bench"]
    names = [re.match(r"[\w-]+", requirement)[0].lower() for requirement in wanted]
    installed = {each.name.lower().replace("_", "-"): each.version for each in distributions()}
    return ", ".join(f"{name} {installed[name]}" for name in names if name in installed)


def publish(name, text):
    """Replace what stands between <!-- name --> and the next <!-- end -->."""
    block = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    pages = [page for page in PAGES if block.search(page.read_text(encoding="utf-8"))]
    if not pages:
        sys.exit(f"no page has a <!-- {name} --> block")
    for page in pages:
        new = block.sub(lambda m: f"{m[1]}{text}\n{m[2]}", page.read_text(encoding="utf-8"))
        page.write_text(new, encoding="utf-8")


def run(section, data):
    report = importlib.import_module(section).report
    text = report(data) if section in WITH_DATA else report()
    print(f"\n{text}\n", flush=True)
    publish(section, text)
    publish("machine", machine())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    names = ", ".join(SECTIONS + WITH_DATA)
    parser.add_argument("sections", nargs="*", help=f"any of {names}; all by default")
    parser.add_argument("--data", type=Path, metavar="FOLDER", help=f"for {', '.join(WITH_DATA)}")
    options = parser.parse_args()
    possible = SECTIONS + WITH_DATA if options.data else SECTIONS
    chosen = options.sections or possible
    if not set(chosen) <= set(possible):
        parser.error(f"the sections are {', '.join(SECTIONS)}; with --data, {', '.join(WITH_DATA)}")
    if len(chosen) == 1:
        print(f"## {chosen[0]}\n", flush=True)
        run(chosen[0], options.data)
        return
    # A process for each, so that one peer's threads and heap do not weigh on the next section.
    command = [sys.executable, __file__, *(["--data", options.data] if options.data else [])]
    failed = [each for each in chosen if subprocess.call([*command, each])]
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
