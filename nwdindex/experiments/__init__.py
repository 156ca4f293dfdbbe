"""Experiments described in TOML files, with their results and reports."""
