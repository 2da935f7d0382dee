"""Places pieces from incomplete links."""
