"""Trees, classifiers and other methods built on distances between terms."""
