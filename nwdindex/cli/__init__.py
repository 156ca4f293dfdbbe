"""The command line."""

from nwdindex.cli.main import console_script, main

__all__ = ["console_script", "main"]
