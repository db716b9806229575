"""A table as the model sees it: columns, their domains and weights, and rows."""
