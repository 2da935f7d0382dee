"""Runs the benchmarks and rewrites their tables and chart in docs/.

Usage: python benchmarks/run.py [SECTION ...]. Run nothing else meanwhile.
"""

import importlib
import os
import platform
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from gridfast._core.cpu import current_path
from gridfast._core.machine import cpu_name

DOCS = Path(__file__).parents[1] / "docs"
PACKAGES = ["numpy", "numba", "scipy", "polars", "pyarrow", "scikit-image", "pymetis"]


def machine():
    details = ""
    if (info := Path("/proc/cpuinfo")).exists():
        found = re.search(r"cpu family\s*: (\d+)\s*model\s*: (\d+)", info.read_text())
        details = " (family {}, model {})".format(*found.groups()) if found else ""
    compiler = subprocess.check_output(["cc", "--version"], text=True).splitlines()[0]
    versions = ", ".join(f"{name} {version(name)}" for name in PACKAGES)
    return (
        f"{cpu_name()}{details}, {os.cpu_count()} cores, {platform.system()}, "
        f"{current_path()} path.\nPython {platform.python_version()}, {versions};\n{compiler}."
    )


def exact_kernels():
    import kernels

    kernels.chart(DOCS / "images" / "performance.png")
    return {job: kernels.table(job) for job in kernels.KERNELS} | {"targets": kernels.targets()}


def publish(name, text):
    """Replace what stands between <!-- name --> and the next <!-- end --> on any page."""
    print(f"{name}\n\n{text}\n", flush=True)
    block = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    for page in DOCS.glob("*.md"):
        old = page.read_text(encoding="utf-8")
        if block.search(old):
            page.write_text(block.sub(lambda m: f"{m[1]}{text}\n{m[2]}", old), encoding="utf-8")


SECTIONS = ["kernels", "memory", "throughput", "text", "measure", "locate", "partition", "grow"]


def main(chosen):
    if not set(chosen) <= set(SECTIONS):
        sys.exit(f"the sections are {', '.join(SECTIONS)}")
    if len(chosen) != 1:
        # A process for each, so that one peer's threads and heap do not weigh on the next section.
        for section in chosen or SECTIONS:
            subprocess.run([sys.executable, __file__, section], check=True)
        return
    (section,) = chosen
    publish("machine", machine())
    if section == "kernels":
        for name, text in exact_kernels().items():
            publish(name, text)
    else:
        publish(section, importlib.import_module(section).report())


if __name__ == "__main__":
    main(sys.argv[1:])
