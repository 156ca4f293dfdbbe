"""Minimum-quartet-cost trees: their search, their order and their renderings."""
