"""A visitor's own table and model, from their files to a `TableAndModel`."""
