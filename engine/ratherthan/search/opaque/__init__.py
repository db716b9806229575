"""Search any model through its predictions: whole domains where they are small, else samples."""
