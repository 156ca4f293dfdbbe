"""Matching token patterns in a segment."""
