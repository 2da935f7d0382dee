"""What every job shares: the door for arguments, errors, workers and the CPU's paths."""
