"""Answers as escaped HTML and rules as words, for pages and reports alike. No Streamlit."""
