"""`partition`'s driver, and its ways to split a group of parts."""
