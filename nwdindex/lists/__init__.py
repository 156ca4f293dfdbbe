"""Users' own small files: terms, pairs, labels, ratings, topics and matrices."""
