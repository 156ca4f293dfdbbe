"""The command line."""

from nwdindex.cli.main import main

__all__ = ["main"]
