"""What the values of a kept field mean: its type, and the conditions, order and groups by it."""
