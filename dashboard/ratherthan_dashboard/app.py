"""The script that Streamlit runs. It only navigates."""

import streamlit as st

from ratherthan import RatherThanError
from ratherthan_dashboard import text
from ratherthan_dashboard.components import ASSETS

st.set_page_config(page_title="ratherthan", page_icon=ASSETS / "icon.svg", layout="wide")
st.html(ASSETS / "style.css")

page = st.navigation([st.Page("app_pages/why.py", title="Why?", default=True)], position="top")
try:
    page.run()
except RatherThanError as error:
    st.error(text.markdown(str(error)))
