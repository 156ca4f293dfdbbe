"""The public `Index`: distances, neighbours, evidence and coherence from exact counts."""
