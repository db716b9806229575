"""Exact search on models in which each column adds a score to each class."""
