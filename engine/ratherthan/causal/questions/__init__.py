"""Each question about a causal model, with its result, method and sentences."""
