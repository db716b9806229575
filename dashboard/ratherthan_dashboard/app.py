"""The script that Streamlit runs. It only navigates."""

import streamlit as st

from ratherthan import RatherThanError
from ratherthan_dashboard import text
from ratherthan_dashboard.server import launched
from ratherthan_dashboard.streamlit_internals import callbacks
from ratherthan_dashboard.ui import components, start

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

st.set_page_config(page_title="ratherthan", page_icon=components.ASSETS / "icon.svg", layout="wide")
launched.admit()
components.style("style")
components.style("live")
start.await_libraries()

# These import the engine, which the launcher may still have been importing until now.
from ratherthan_dashboard.features.saved_work import dialog  # noqa: E402
from ratherthan_dashboard.features.shared import kept_work, live, row_picker, top_bar  # noqa: E402
from ratherthan_dashboard.session import loading, state, visit  # noqa: E402

pages = [st.Page(f"app_pages/{name}.py", title=title) for name, title in PAGES.items()]
page = st.navigation(pages, position="hidden")
callbacks.wait()
browser = visit.begin_run(page.url_path or state.FIRST_PAGE)
with top_bar.show(pages, page, kept_work.had_work_script(browser)):
    dialog.button(PAGES)
with st.container(key="saved_notice"):
    kept_work.loss_notice(browser)
    dialog.notice(PAGES)
with st.container(key="overlays"):
    live.take_events()
    row_picker.show_if_open()
try:
    with start.compiling():
        loading.take_launch_files()
        page.run()
except loading.MissingFilesError:
    kept_work.missing_files()
except RatherThanError as error:
    st.error(text.markdown(str(error)))
