"""Old regions for new weights. `shifting.py` and `on_islands.py` are the ways in."""
