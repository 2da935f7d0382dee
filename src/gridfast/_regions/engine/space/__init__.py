"""Which cells exist and touch, their components, and their weights."""
