"""The Data and model page: a visitor's own table and model."""
