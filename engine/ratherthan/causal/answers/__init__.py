"""What questions about a causal model return, and their sentences."""
