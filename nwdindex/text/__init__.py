"""Documents and queries to tokens."""
