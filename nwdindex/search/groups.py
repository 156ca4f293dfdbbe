"""Forwards to `fields.groups`."""

from nwdindex.fields.groups import Groups, grouped

__all__ = ["Groups", "grouped"]
