"""Describes and draws any grid of labels."""
