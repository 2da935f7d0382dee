"""Finds the links to drop from a table that contradicts itself. outvote.pxd is the driver."""
