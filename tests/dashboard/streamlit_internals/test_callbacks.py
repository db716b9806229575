from streamlit.testing.v1 import AppTest


def script(steps):
    import streamlit as st
    from streamlit.runtime.scriptrunner import get_script_run_ctx

    from ratherthan_dashboard.streamlit_internals.callbacks import uninterrupted

    with uninterrupted():
        get_script_run_ctx().script_requests.request_stop()
        st.text("Streamlit would stop here.")
        steps.append("inside")
    st.text("And it does here.")
    steps.append("after")


def test_a_run_that_is_replaced_stops_only_after_the_block():
    steps = []
    AppTest.from_function(script, args=(steps,), default_timeout=60).run()
    assert steps == ["inside"]
