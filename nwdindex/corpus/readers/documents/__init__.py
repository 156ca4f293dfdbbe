"""Readers of running text: plain, marked up, laid out or annotated."""
