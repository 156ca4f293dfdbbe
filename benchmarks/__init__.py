"""Measurements of speed, memory and quality. A package, so that no installed one hides it."""
