"""Prototypes and columns for 1-NN."""
