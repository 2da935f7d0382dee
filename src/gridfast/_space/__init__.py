"""Which cells exist, and which of them touch: what the regions and their measures share."""
