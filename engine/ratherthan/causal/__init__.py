"""Structural causal models: causes, contrasts and explanations, after Miller and Halpern."""
