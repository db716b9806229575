"""Result types and their sentences."""
