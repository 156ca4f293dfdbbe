"""Readers of wikis: dumps, snapshots and offline copies."""
