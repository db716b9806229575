"""Search a compiled model with a causal graph in front of it.

`flow` carries ranges along the arrows, `boxes` judges and halves them, and `branch` holds the
searches. `search.GraphSearch` offers those as one more `BoxSearch`, on which rules are built.
"""
