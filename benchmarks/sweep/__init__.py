"""Runs partition, grow and rebalance on drawn inputs of real size. See docs/sweep.md."""

import sys
from pathlib import Path

# The other benchmarks are scripts, which import each other by their bare names.
sys.path.append(str(Path(__file__).parents[1]))
