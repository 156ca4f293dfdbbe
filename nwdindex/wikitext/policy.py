"""The version of the rules in docs/reference/wikitext.md, which every index of a dump records."""

# Raise it whenever the same wikitext can give other text: counts are comparable only within one.
# The earlier ones stay in force, for the indexes that were made under them.
POLICY_VERSION = 3

OWN_PREFIX_SINCE = 3
"""Earlier policies take a wiki's language for the prefix by which links name it."""
