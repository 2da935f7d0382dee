"""Parts afresh. `best.py` is the way in."""
