"""Comparisons of two rows, or of two models."""
