"""The Causal models page: questions about a model whose equations are written out."""
