"""Steps that move nodes between regions, and keep each region connected."""
