"""Concepts: a lexicon's names as tokens, and where they occur in a segment."""
