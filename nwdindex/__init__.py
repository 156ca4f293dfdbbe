"""Exact co-occurrence counts and the Normalized Web Distance from a local corpus."""
