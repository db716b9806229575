"""Search a model that is made of parts, by bounding its scores over boxes and halving those.

`inputs` and `packing` lay a circuit out in arrays. `layers` bounds its nodes, `judge` a whole box,
and `branch` and `contingency` hold the searches. `search.BoundsSearch` offers those as a
`BoxSearch`, with or without a causal graph.
"""
