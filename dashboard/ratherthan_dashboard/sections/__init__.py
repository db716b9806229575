"""Each answer's sections, built once for pages and reports alike. No Streamlit."""
