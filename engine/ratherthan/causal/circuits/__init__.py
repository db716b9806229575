"""Equations as logic gates, and clingo to search them. Nothing here knows what a cause is."""
