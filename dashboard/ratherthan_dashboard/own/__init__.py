"""A visitor's own table and model. Only `session` knows of Streamlit."""
