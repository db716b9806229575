"""The script that Streamlit runs. It only navigates."""

import streamlit as st

from ratherthan import RatherThanError
from ratherthan_dashboard import launched, text
from ratherthan_dashboard.components import ASSETS
from ratherthan_dashboard.panels.top_bar import PAGES, WHY

st.set_page_config(page_title="ratherthan", page_icon=ASSETS / "icon.svg", layout="wide")
launched.admit()
st.html(ASSETS / "style.css")

pages = [st.Page(path, title=title, default=path == WHY) for path, title in PAGES.items()]
page = st.navigation(pages, position="hidden")
try:
    page.run()
except RatherThanError as error:
    st.error(text.markdown(str(error)))
