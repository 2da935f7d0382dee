"""The drivers of `grow` and of round parts, and their distances and prices."""
