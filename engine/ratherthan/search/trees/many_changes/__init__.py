"""Find and rule out changes to many columns of a tree model, where sets are too many to try."""
