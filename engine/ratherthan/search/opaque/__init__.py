"""Search any model through its predictions: whole domains where they are small, else samples."""

from ratherthan.search.opaque.search import OpaqueSearch, OpaqueSearcher

__all__ = ["OpaqueSearch", "OpaqueSearcher"]
