"""Downloading Wikimedia dumps: the only code that goes online."""
