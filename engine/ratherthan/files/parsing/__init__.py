"""From a file's bytes to typed columns: first a grid of text, then numbers, dates or text."""
