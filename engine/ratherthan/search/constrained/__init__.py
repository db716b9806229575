"""Any search, made to obey the user's rules."""
