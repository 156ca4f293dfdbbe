"""Writing results so that text stays text and a file is whole or absent."""
