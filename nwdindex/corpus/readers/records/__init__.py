"""Readers of files in which a record or a row is a document."""
