"""A causal graph over a table's columns: its files, and the equations fitted along its arrows."""
