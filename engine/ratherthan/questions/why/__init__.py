"""Why this label rather than that one? ContrastSearch, and each value's responsibility."""
