"""Ever coarser levels."""
