"""The Compare page: two rows, or two models."""
