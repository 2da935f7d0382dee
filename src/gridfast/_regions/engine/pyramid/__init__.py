"""The space as ever coarser graphs."""
