"""The kernel of `box_cut`."""
