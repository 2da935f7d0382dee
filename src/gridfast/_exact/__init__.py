"""The exact jobs: fill, cut and assemble."""
