"""A causal graph as boxes and arrows: a causal model's world, or a table's columns."""

import textwrap
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import plotly.graph_objects as go

from ratherthan_dashboard import text
from ratherthan_dashboard.charts import base
from ratherthan_dashboard.charts.layers import GraphLayout, Node


class Look(NamedTuple):
    """A box's colours. Its tag says the same in a word, so colour is never all that tells."""

    fill: str
    outline: str
    width: int = 2


PLAIN = Look(base.TRACK, base.FAINT, 1)
ASKED = Look(base.TRACK, base.MUTED)
OF_FACT = Look("rgba(221,122,34,0.22)", base.FACT)
OF_FOIL = Look("rgba(61,134,224,0.22)", base.FOIL)
OF_TWIN = Look("rgba(145,104,216,0.2)", base.TWIN)
KNOWN = Look(base.TRACK, base.FACT)
CHANGED = Look(base.DEEP_FOIL, base.DEEP_FOIL)
HELD = Look(base.FAINT, base.MUTED)
FOLLOWS = Look(base.LIT, base.FOIL)

GREY = "rgba(125,134,150,0.75)"
# Each kind of arrow's colour, width and dash, from the bottom one up.
ARROWS = {
    "faint": ("rgba(125,134,150,0.22)", 1, "solid"),
    "plain": (GREY, 1.3, "solid"),
    "plain indirect": (GREY, 1.3, "dash"),
    "cut": (GREY, 1.3, "dot"),
    "spare": (base.FOIL, 1, "solid"),
    "lit indirect": (base.FOIL, 2.4, "dash"),
    "lit": (base.FOIL, 2.4, "solid"),
}
# Of a layer's width.
BOX, HEAD = 0.78, 0.025
# In pixels.
LINE, PADDING, ABOVE, LANE, SHARE = 15, 10, 16, 7, 4
LEAST_HEIGHT, LEAST_ROW = 120, 48


@dataclass(frozen=True, slots=True)
class Box:
    """A variable. Under its `value` stands any `second`, behind the `joint`.

    `share` fills a bar along its foot, and is written as `figure`. A click gives the `choice`.
    """

    name: str
    value: str = ""
    second: str = ""
    joint: str = "→ "
    look: Look = PLAIN
    tag: str = ""
    share: float = 0.0
    figure: str = ""
    details: str = ""
    choice: str | None = None


def diagram(
    layout: GraphLayout,
    boxes: Mapping[str, Box],
    arrow_kind: Callable[[str, str], str],
    characters: int,
) -> go.Figure:
    """Draw a box for each of a layout's names, so many characters wide, and one of `ARROWS`."""
    boxes = {name: boxes[name] for name in layout.names}
    lines = {name: _lines(box, characters) for name, box in boxes.items()}
    sizes = {
        name: LINE * len(lines[name]) + PADDING + (SHARE if box.figure else 0)
        for name, box in boxes.items()
    }
    at, height = _stacked(layout, sizes)
    shapes = base.bars(
        "variables",
        [(at[name][0] - BOX / 2, at[name][0] + BOX / 2) for name in boxes],
        [at[name][1] for name in boxes],
        color=[box.look.fill for box in boxes.values()],
        cornerradius=6,
        line={
            "color": [box.look.outline for box in boxes.values()],
            "width": [box.look.width for box in boxes.values()],
        },
    )
    shapes |= {
        "width": [*sizes.values()],
        "customdata": [[box.choice] for box in boxes.values()],
        "hovertext": [*map(_tooltip, boxes.values())],
        "hoverinfo": "text",
    }
    words: dict[bool, list[tuple[float, float, str]]] = {False: [], True: []}
    tags, figures, shares = [], [], []
    for name, box in boxes.items():
        (x, y), half = at[name], sizes[name] / 2
        middle = y - SHARE / 2 if box.figure else y
        words[box.look == CHANGED].append((x, middle, "<br>".join(lines[name])))
        if box.tag:
            tags.append((x - BOX / 2, y - half - 7, text.plotly(box.tag.upper())))
        if box.figure:
            figures.append((x + BOX / 2, y - half - 7, text.plotly(box.figure)))
            start = x - BOX * 0.45
            shares.append(((start, start + BOX * 0.9 * box.share), y + half - SHARE - 1))
    inside = partial(base.labels, position="middle center", size=12)
    above = partial(base.labels, size=10, color=base.MUTED, weight=600)
    bars = base.bars("shares", [s for s, _ in shares], [y for _, y in shares], color=base.FACT)
    traces = [
        shapes,
        *([bars | {"width": SHARE}] if shares else []),
        *_arrows(layout, at, arrow_kind),
        inside(words[False], "labels"),
        inside(words[True], "changed labels", color="#ffffff"),
        above(tags, "roles", "middle right"),
        above(figures, "figures", "middle left"),
    ]
    margin = BOX / 2 + 0.02
    if len(layout.layers) == 1:
        margin += 0.5  # or the boxes would fill the whole width
    return base.figure(traces, (-margin, len(layout.layers) - 1 + margin), height)


def _lines(box: Box, characters: int) -> list[str]:
    def wrapped(words: str, most: int) -> list[str]:
        lines = textwrap.wrap(words, characters)
        if len(lines) > most:
            lines[most - 1 :] = [text.shorten(" ".join(lines[most - 1 :]), characters)]
        return [*map(text.plotly, lines)]

    lines = wrapped(box.name, 3) or [""]
    if box.second:
        lines += [f"<i>{line}</i>" for line in wrapped(box.value, 2)]
    last = box.joint + box.second if box.second else box.value
    return lines + [f"<b>{line}</b>" for line in wrapped(last, 2)]


def _tooltip(box: Box) -> str:
    values = " ".join(filter(None, [box.value, box.second and box.joint + box.second]))
    lines = textwrap.wrap(f"{box.name}: {values}" if values else box.name, 50, max_lines=3)
    return "<br>".join(map(text.plotly, lines + textwrap.wrap(box.details[:600], 50, max_lines=8)))


def _stacked(layout: GraphLayout, sizes: Mapping[str, int]) -> tuple[base.Coordinates, int]:
    """Spread each layer down the height that the fullest needs."""

    def room(node: Node) -> int:
        return max(sizes[node] + ABOVE, LEAST_ROW) if isinstance(node, str) else LANE

    needed = [sum(map(room, layer)) for layer in layout.layers]
    height, at = max(*needed, LEAST_HEIGHT), {}
    for x, (layer, used) in enumerate(zip(layout.layers, needed, strict=True)):
        spare = (height - used) / len(layer)
        top = spare / 2
        for node in layer:
            at[node] = x, round(top + (room(node) + (ABOVE if node in sizes else LANE)) / 2, 1)
            top += room(node) + spare
    return at, height + 2


def _arrows(
    layout: GraphLayout, at: base.Coordinates, kind_of: Callable[[str, str], str]
) -> list[base.Trace]:
    ports = {(n, side): (x + side * BOX / 2, y) for n, (x, y) in at.items() for side in (-1, 1)}
    ports |= {(name, -1): (at[name][0] - BOX / 2 - HEAD, at[name][1]) for name in layout.names}
    steps: dict[str, dict[tuple[Any, Any], None]] = defaultdict(dict)
    kinds_into: dict[str, set[str]] = defaultdict(set)
    for (source, target), route in layout.routes.items():
        kind = kind_of(source, target)
        steps[kind] |= dict.fromkeys(((a, 1), (b, -1)) for a, b in pairwise(route))
        steps[kind] |= dict.fromkeys(((gap, -1), (gap, 1)) for gap in route[1:-1])
        kinds_into[target].add(kind)
    traces = []
    for kind, (colour, width, dash) in ARROWS.items():
        if kind in steps:
            traces.append(base.edges(f"{kind} edges", steps[kind], ports, colour, width))
            traces[-1]["line"]["dash"] = dash
    ends = [ports[name, -1] for name in kinds_into]
    colours = [
        base.FOIL if any(ARROWS[kind][0] == base.FOIL for kind in kinds) else base.MUTED
        for kinds in kinds_into.values()
    ]
    marker = {"symbol": "triangle-right", "size": 8, "color": colours}
    heads = base.line("heads", [x for x, _ in ends], [y for _, y in ends])
    return [*traces, heads | {"mode": "markers", "marker": marker} | base.UNDIMMED]
