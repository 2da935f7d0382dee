"""What a labelling costs: boundary, distance and migration."""
