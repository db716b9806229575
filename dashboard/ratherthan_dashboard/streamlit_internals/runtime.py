"""Streamlit's private runtime: script threads, its bundled scripts, and where it finds a theme."""

import json
import sys
import weakref
from collections.abc import Callable
from functools import cache
from pathlib import Path
from threading import Thread

TAB_SCRIPT = f"<script>{Path(__file__).with_name('tab.js').read_text(encoding='utf-8')}</script>"


def use_theme_beside(app: Path) -> None:
    """Make Streamlit read `.streamlit/config.toml` beside `app`.

    It looks beside the program that was run, which it takes from `sys.argv`.
    """
    sys.argv = [str(app)]


def stop_if_replaced() -> None:
    """Let Streamlit end this run, if a newer one has replaced it.

    It checks for that whenever the session state is read.
    """
    import streamlit as st

    st.session_state.get("any key")


def is_history_move() -> bool:
    """Say whether this run was started by the browser's Back or Forward."""
    from streamlit.runtime.scriptrunner import get_script_run_ctx

    context = get_script_run_ctx()
    return context is not None and context.is_history_navigation


def allow_drawing(thread: Thread) -> Thread:
    """Let a thread that has not started yet draw on the current page."""
    from streamlit.runtime.scriptrunner import add_script_run_ctx

    return add_script_run_ctx(thread)


def redrawer() -> Callable[[], None]:
    """Return a function with which any thread can run this tab's page again.

    Streamlit may keep a closed tab's state for as long as no other tab opens, so that is emptied.
    """
    from streamlit import runtime
    from streamlit.runtime.scriptrunner import get_script_run_ctx

    server, context = runtime.get_instance(), get_script_run_ctx()
    sessions = getattr(server, "_session_mgr", None)  # a simulated server has none
    found = sessions.get_active_session_info(context.session_id) if sessions and context else None
    if found is None:
        return lambda: None
    reference = weakref.ref(found.session)

    def redraw() -> None:
        if session := reference():
            if not server.is_active_session(session.id):
                session.session_state.clear()
                session.session_state._new_widget_state.widget_metadata.clear()
            session.request_rerun(session._client_state)

    return redraw


def forget_widgets() -> None:
    """Drop the callbacks of every widget that this tab has drawn, and so all that they hold.

    Streamlit keeps them for as long as the tab is open.
    """
    from streamlit.runtime.scriptrunner import get_script_run_ctx

    if context := get_script_run_ctx():
        widgets = context.session_state._state._new_widget_state
        widgets.states.clear()
        widgets.widget_metadata.clear()


@cache
def chart_library_urls() -> list[str]:
    """Return where Streamlit serves its chart library, which sets `window.Plotly` when it loads."""
    import streamlit as st

    scripts = Path(st.__file__).parent.glob("static/static/js/PlotlyChart.*.js")
    return [f"/static/js/{each.name}" for each in scripts]


def chart_library_script() -> str:
    """Return a script element that has the browser fetch Streamlit's chart library now.

    Streamlit would fetch this, its largest script, only when the first chart arrives.
    """
    imports = "".join(f"import({json.dumps(url)});" for url in chart_library_urls())
    return f"<script>{imports}</script>"
