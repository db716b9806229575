"""Questions, each written once over the search protocol."""
