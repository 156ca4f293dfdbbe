"""Building, growing, merging and checking an index."""
