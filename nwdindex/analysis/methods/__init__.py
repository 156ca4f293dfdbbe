"""Ways of measuring the distance between two terms."""
