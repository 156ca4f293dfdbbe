"""The questions of a corpus study. They count hits and tokens, where the others count units."""
