"""Names the processor, for reports of timings."""

import contextlib
import platform
import subprocess
import sys
from pathlib import Path


def cpu_name() -> str:
    # platform.processor() names the model only on Windows.
    name = ""
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        if sys.platform == "darwin":
            query = ["sysctl", "-n", "machdep.cpu.brand_string"]
            name = subprocess.check_output(query, text=True, timeout=5)
        else:
            for line in Path("/proc/cpuinfo").read_text(errors="replace").splitlines():
                if line.startswith("model name"):
                    name = line.partition(":")[2]
    return name.strip() or platform.processor() or platform.machine()
