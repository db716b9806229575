"""Open the dashboard without a browser, and read what it drew."""

import base64
import json
import time
from html.parser import HTMLParser

import pandas as pd
from streamlit.testing.v1 import AppTest

from ratherthan_dashboard.server.launch import APP

# Long enough to compile the kernels on a fresh machine.
TIMEOUT = 300


class Node:
    """An element of drawn markup."""

    def __init__(self, tag, attributes, parent):
        self.tag, self.attributes, self.parent = tag, attributes, parent
        self.text, self.children = "", []

    def walk(self):
        for child in self.children:
            yield from child.walk()
        yield self

    def texts(self, style):
        return [
            n.text for n in self.walk() if f"rt-{style}" in n.attributes.get("class", "").split()
        ]


class _Reader(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.root = self.open = Node("", {}, None)
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        node = Node(tag, {name: value or "" for name, value in attrs}, self.open)
        self.open.children.append(node)
        if tag not in ("input", "br", "meta", "link"):
            self.open = node

    def handle_data(self, data):
        node = self.open
        while node:
            node.text, node = node.text + data, node.parent

    def handle_endtag(self, tag):
        self.open = self.open.parent


def texts_in(markup, style):
    """Return the text of each element of the class `rt-<style>`."""
    return _Reader(markup).root.texts(style)


def open_page(**link):
    page = AppTest.from_file(str(APP), default_timeout=TIMEOUT)
    page.query_params.update({key: str(value) for key, value in link.items()})
    return run(page)


def run(page_or_widget):
    page = page_or_widget.run()
    assert not page.exception
    assert not page.error
    return page


def sent(page):
    """Return the data of each component that shows drawings, or sends them ahead."""
    components = page.get("bidi_component")
    return [json.loads(c.proto.json) for c in components if c.proto.component_name.endswith("live")]


def joined(data, places):
    return "".join(data["pieces"][at] for at in places)


def _shown(page):
    """Return each such component's last drawing, as its data and its markup."""
    last = {data["mount"]: data for data in sent(page) if "group" not in data}.values()
    return [(data, _Reader(joined(data, data["drawings"][0]["markup"])).root) for data in last]


def texts(page, style):
    drawn = [text for _, root in _shown(page) for text in root.texts(style)]
    return drawn + [text for html in page.get("html") for text in texts_in(html.proto.body, style)]


def _keyed(page, key):
    nodes = ((data, node) for data, root in _shown(page) for node in root.walk())
    return next(((d, n) for d, n in nodes if n.attributes.get("data-key") == key), (None, None))


def part(page, key):
    """Return the drawn element with this key, or None."""
    return _keyed(page, key)[1]


def press(page, key, value=None):
    """Use a drawn control as the browser would. A select box takes an option's words."""
    data, node = _keyed(page, key)
    assert "disabled" not in node.attributes
    if node.tag == "select":
        value = next(option.attributes["value"] for option in node.children if option.text == value)
    event = {"subject": data["drawings"][0]["subject"], "action": node.attributes["data-action"]}
    page.session_state[data["mount"]] = {
        "events": [{"id": time.monotonic_ns(), "value": value, **event}]
    }
    return run(page)


def value_of(page, key):
    """Return what a drawn field shows."""
    node = part(page, key)
    chosen = (option.text for option in node.children if "selected" in option.attributes)
    return next(chosen) if node.tag == "select" else node.attributes["value"]


def listed_rows(page):
    """Return the page of rows that is listed, as text, by row number."""
    body = part(page, "rows")
    (head,) = body.parent.children[0].children
    lines = {
        int(row.attributes["data-pick"]): [c.text for c in row.children] for row in body.children
    }
    titles = [cell.attributes["title"] for cell in head.children]
    return pd.DataFrame.from_dict(lines, "index", columns=titles)


def downloaded(page):
    """Return the content of the file that the last run handed over."""
    components = page.get("bidi_component")
    (file,) = (c for c in components if c.proto.component_name.endswith("hand_over"))
    return base64.b64decode(json.loads(file.proto.json)["content"])


def charts(page):
    """Return the traces of each of the page's charts, by name."""
    found = [json.loads(chart.proto.spec)["data"] for chart in page.get("plotly_chart")]
    for data, root in _shown(page):
        for node in (node for node in root.walk() if node.tag == "figure"):
            places = data["drawings"][0]["figures"][node.attributes["data-key"]]
            found.append(json.loads(joined(data, places))["data"])
    return [{trace["name"]: trace for trace in chart} for chart in found]


def traces(page, chart):
    return charts(page)[chart]


def session_of(page):
    return page.session_state["session"]
