"""The version of the rules in docs/reference/wikitext.md, which every index of a dump records."""

# Raise it whenever the same wikitext can give other text: counts are comparable only within one.
# The earlier ones stay in force, for the indexes that were made under them.
POLICY_VERSION = 2
