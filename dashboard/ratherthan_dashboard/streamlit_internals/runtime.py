"""Streamlit's private runtime: script threads, its bundled scripts, and where it finds a theme."""

import json
import sys
from pathlib import Path
from threading import Thread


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


def allow_drawing(thread: Thread) -> Thread:
    """Let a thread that has not started yet draw on the current page."""
    from streamlit.runtime.scriptrunner import add_script_run_ctx

    return add_script_run_ctx(thread)


def chart_library_script() -> str:
    """Return a script element that has the browser fetch Streamlit's chart library now.

    Streamlit would fetch this, its largest script, only when the first chart arrives.
    """
    import streamlit as st

    scripts = Path(st.__file__).parent.glob("static/static/js/PlotlyChart.*.js")
    imports = "".join(f"import({json.dumps(f'/static/js/{each.name}')});" for each in scripts)
    return f"<script>{imports}</script>"
