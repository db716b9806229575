"""Widgets and components that know nothing of any page."""
