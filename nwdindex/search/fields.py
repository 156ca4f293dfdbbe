"""Forwards to `fields.conditions`."""

from nwdindex.fields.conditions import Between, Typed, described, parse_where, settled

__all__ = ["Between", "Typed", "described", "parse_where", "settled"]
