"""Everything that rests on what Streamlit does not document. Check it before raising the bound.

Importing this package does not import Streamlit.
"""
