"""Reads and writes numbers as text. Nothing here is public."""
