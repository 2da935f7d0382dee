"""The sweep's figures of a label grid. A test module that imports this is skipped without them."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
if not (ROOT / "benchmarks").exists():
    pytest.skip("a wheel's tests come without the benchmarks", allow_module_level=True)

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(ROOT)
    from benchmarks.sweep import figures, walks

__all__ = ["figures", "walks"]
