"""The commands on a table too large for memory: learn from its sample, then go through every row."""
