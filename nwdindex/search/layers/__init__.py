"""Patterns and layers as the evaluator and the listings take them."""
