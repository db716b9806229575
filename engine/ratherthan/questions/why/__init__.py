"""Why this label rather than that one? Contrasts, and each value's responsibility."""
