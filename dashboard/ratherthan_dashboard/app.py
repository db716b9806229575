"""The script that Streamlit runs. It only navigates."""

import streamlit as st

from ratherthan import RatherThanError
from ratherthan_dashboard import text
from ratherthan_dashboard.components import ASSETS
from ratherthan_dashboard.panels import start
from ratherthan_dashboard.server import launched

# Each script under app_pages/, with its title. The first is the default.
PAGES = {
    "why": "Why?",
    "compare": "Compare",
    "questions": "Questions",
    "audit": "Audit",
    "rules": "Rules",
    "causal": "Causal models",
    "data": "Data and model",
}

st.set_page_config(page_title="ratherthan", page_icon=ASSETS / "icon.svg", layout="wide")
launched.admit()
st.html(ASSETS / "style.css")
start.await_libraries()

from ratherthan_dashboard.panels import row_picker, saved_work, top_bar  # noqa: E402

pages = [st.Page(f"app_pages/{name}.py", title=title) for name, title in PAGES.items()]
page = st.navigation(pages, position="hidden")
with top_bar.show(pages, page):
    saved_work.button(PAGES)
saved_work.notice(PAGES)
row_picker.open_dialog()
try:
    with start.compiling():
        page.run()
except RatherThanError as error:
    st.error(text.markdown(str(error)))
