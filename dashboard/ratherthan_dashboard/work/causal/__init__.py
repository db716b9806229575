"""Causal models and the questions about them, as the page holds them."""
