"""The ways to a first labelling."""
