"""Do groups fare differently, and why? See docs/fairness.md."""
