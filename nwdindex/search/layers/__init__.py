"""Token patterns, and the layers of tagged corpora that they ask about."""
