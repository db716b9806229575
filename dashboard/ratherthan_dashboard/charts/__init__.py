"""Plain functions from answers to Plotly figures."""
