"""A level of the hierarchy, and the regions on it."""
