"""Suggest rules from a table's names and values. Where the evidence is thin, say nothing."""
