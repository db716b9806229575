"""Exact search on one tree, a forest or a boosted ensemble."""
