"""Exact counts from the segments of an index."""
