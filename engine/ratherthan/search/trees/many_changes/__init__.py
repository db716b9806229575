"""Find and rule out changes to many columns of a tree model, where sets are too many to try.

From five changes on, or three if the target must beat several classes, one branch and bound over
all columns replaces the search set by set. It also proves deciding rules.

`search` is the entry point. `swaps` finds small changes without proof. `sets` runs the exact
search, whose kernels are in `leaves`, `bounds` and `descent`.
"""
