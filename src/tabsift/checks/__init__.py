"""What to know about a table before training on it. Each kind of finding has a module."""
