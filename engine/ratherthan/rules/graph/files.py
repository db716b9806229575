"""Read and write a graph's arrows as DOT, as GraphML, or as a NetworkX graph."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import ParseError

if TYPE_CHECKING:
    import networkx as nx

Arrow = tuple[str, str]

_DOT_TOKEN = re.compile(
    r'//[^\n]*|#[^\n]*|/\*.*?\*/|\s+|(?P<token>"(?:\\.|[^"\\])*"|<?->|--|-?[\w.]+|.)', re.DOTALL
)
_UNDIRECTED = "Each edge must be an arrow from a cause to its effect, but this graph has others."


class GraphFileError(ValueError):
    """A graph cannot be read."""


def as_networkx(arrows: Iterable[Arrow]) -> "nx.DiGraph[str]":
    """Return a graph with these arrows."""
    import networkx as nx

    return nx.DiGraph(list(arrows))


def arrows_of(graph: Any) -> list[Arrow]:
    """List the arrows of a NetworkX graph."""
    if not graph.is_directed():
        raise GraphFileError(_UNDIRECTED)
    return [(str(cause), str(effect)) for cause, effect in graph.edges()]


def to_dot(arrows: Iterable[Arrow]) -> str:
    """Write arrows in Graphviz's language."""
    lines = (f"    {_quoted(cause)} -> {_quoted(effect)};\n" for cause, effect in arrows)
    return f"digraph causes {{\n{''.join(lines)}}}\n"


def to_graphml(arrows: Iterable[Arrow]) -> str:
    """Write arrows as GraphML."""
    import networkx as nx

    return "\n".join(nx.generate_graphml(as_networkx(arrows))) + "\n"


def read_arrows(text: str) -> list[Arrow]:
    """Read the arrows of a DOT or GraphML file."""
    text = text.removeprefix("\ufeff").strip()
    return _from_graphml(text) if text.startswith("<") else list(_from_dot(text))


def _from_graphml(text: str) -> list[Arrow]:
    import networkx as nx

    try:
        graph = nx.parse_graphml(text)
    except (ParseError, nx.NetworkXError, KeyError, ValueError) as error:
        raise GraphFileError(f"The graph is not valid GraphML: {error}.") from None
    # Drawing tools number their nodes n0, n1 and so on, and keep the names as labels.
    names = {
        node: str(data.get("label", data.get("name", node)))
        for node, data in graph.nodes(data=True)
        if re.fullmatch(r"n?\d+", node)
    }
    return [(names.get(one, one), names.get(other, other)) for one, other in arrows_of(graph)]


def _from_dot(text: str) -> Iterator[Arrow]:
    """Read chains such as `a -> {b c} -> d`. Attributes and lone nodes say nothing of causes."""
    tokens = _without_attributes(filter(None, _DOT_TOKEN.findall(text)))
    if "--" in tokens or "<->" in tokens:
        raise GraphFileError(_UNDIRECTED)
    has_heading = bool(tokens) and tokens[0].lower() in ("strict", "digraph", "dag")
    if not has_heading or tokens[-1] != "}" or tokens.count("{") != tokens.count("}"):
        raise GraphFileError("The graph is neither GraphML nor DOT, as in: digraph { a -> b }")
    for at in (at for at, token in enumerate(tokens) if token == "->"):
        causes = _end(map(tokens.__getitem__, range(at - 1, -1, -1)), "}", "{")[::-1]
        effects = _end(map(tokens.__getitem__, range(at + 1, len(tokens))), "{", "}")
        yield from itertools.product(causes, effects)


def _without_attributes(tokens: Iterable[str]) -> list[str]:
    kept, is_inside = [], False
    for token in tokens:
        if not is_inside and token != "[":
            kept.append(token)
        is_inside = token == "[" or (is_inside and token != "]")
    return kept


def _end(tokens: Iterator[str], opening: str, closing: str) -> list[str]:
    """Read the node at one end of an arrow, or its nodes in braces."""
    names = [next(tokens, "")]
    if names == [opening]:
        names = [
            each for each in itertools.takewhile(closing.__ne__, tokens) if each not in (",", ";")
        ]
    if not all(re.match(r'".|-?[\w.]', name, re.DOTALL) for name in names):
        raise GraphFileError("The graph is not valid DOT: an arrow lacks a name at one end.")
    return [re.sub(r'\\(["\\])', r"\1", name[1:-1]) if name[0] == '"' else name for name in names]


def _quoted(name: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'
