"""Compilation, and the primitives that kernels of several packages share."""
