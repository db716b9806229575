"""Open the dashboard without a browser, and read what it drew."""

import json
from html.parser import HTMLParser

from streamlit.testing.v1 import AppTest

from ratherthan_dashboard.server.launch import APP

# Long enough to compile the kernels on a fresh machine.
TIMEOUT = 300


class _Reader(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.open, self.closed = [], []
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.open.append(((dict(attrs).get("class") or "").split(), []))

    def handle_data(self, data):
        for _, words in self.open:
            words.append(data)

    def handle_endtag(self, tag):
        self.closed.append(self.open.pop())


def texts_in(markup, style):
    """Return the text of each element of the class `rt-<style>`."""
    return ["".join(words) for styles, words in _Reader(markup).closed if f"rt-{style}" in styles]


def open_page(**link):
    page = AppTest.from_file(str(APP), default_timeout=TIMEOUT)
    page.query_params.update({key: str(value) for key, value in link.items()})
    return run(page)


def run(page_or_widget):
    page = page_or_widget.run()
    assert not page.exception
    assert not page.error
    return page


def texts(page, style):
    return [text for html in page.get("html") for text in texts_in(html.proto.body, style)]


def traces(page, chart):
    """Return the traces of the page's nth chart, by name."""
    spec = json.loads(page.get("plotly_chart")[chart].proto.spec)
    return {trace["name"]: trace for trace in spec["data"]}


def session_of(page):
    return page.session_state["session"]
