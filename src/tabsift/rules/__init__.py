"""Readable rules: one model, the learners that produce it, and its export to SQL."""
