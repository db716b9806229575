"""The Causal models page's questions, models and state. Only `work.py` needs Streamlit."""
