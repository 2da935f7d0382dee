"""The compiled engine behind every job in `_regions`."""
