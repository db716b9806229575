"""What a visitor works on, as plain Python: tables, models and questions. No Streamlit."""
