"""Saved work: one file that restores the question, the rules and the settings."""
