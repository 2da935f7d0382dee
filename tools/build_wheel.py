"""Builds the sdist and, from it, a checked manylinux wheel in dist/. For Linux, without Docker."""

import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

MOST_BYTES = 1_500_000
DIST = Path("dist")


def tool(name: str, *arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", name, *arguments], check=True)


def faults_of(wheel: Path) -> list[str]:
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        unstripped = [name for name in names if ".so" in name and b".symtab" in archive.read(name)]
    stubs = [
        p.relative_to("src").with_suffix(".pyi").as_posix() for p in Path("src").rglob("*.pyx")
    ]
    return [
        *(f"{name} is not stripped" for name in unstripped),
        *(
            f"{name} is source"
            for name in names
            if name.endswith((".c", ".h", ".pyx", ".pxd", ".pxi"))
        ),
        *(f"{name} is missing" for name in ["gridfast/py.typed", *stubs] if name not in names),
        *([f"it is over {MOST_BYTES:,} bytes"] if wheel.stat().st_size >= MOST_BYTES else []),
    ]


def main() -> None:
    shutil.rmtree(DIST, ignore_errors=True)
    with tempfile.TemporaryDirectory() as folder:
        # With neither --sdist nor --wheel, build makes the wheel from the sdist.
        tool("build", "--quiet", "--outdir", folder)
        tool("auditwheel", "repair", "--wheel-dir", DIST, *Path(folder).glob("*.whl"))
        shutil.copy(*Path(folder).glob("*.tar.gz"), DIST)
    (wheel,) = DIST.glob("*.whl")
    if "-abi3-" in wheel.name:
        tool("abi3audit", "--strict", wheel)
    tool("twine", "check", "--strict", *DIST.iterdir())
    if faults := faults_of(wheel):
        sys.exit(f"{wheel}: {'; '.join(faults)}")
    print(f"{wheel}: {wheel.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
