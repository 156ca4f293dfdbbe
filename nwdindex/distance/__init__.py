"""Formulas over counts. Nothing here knows about files or indexes."""
