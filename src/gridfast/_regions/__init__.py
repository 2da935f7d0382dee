"""Connected regions of given weights."""
