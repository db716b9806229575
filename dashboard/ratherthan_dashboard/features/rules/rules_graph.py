"""The causal graph: its drawing, its arrows and equations, candidate pairs, and its files."""

from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from ratherthan import Equation, RelatedPair, Rules, RulesError
from ratherthan.rules import LARGEST_FILE
from ratherthan_dashboard import text
from ratherthan_dashboard.charts.columns import ColumnGraph
from ratherthan_dashboard.features.rules.editor import RulesEditor
from ratherthan_dashboard.rendering import markup, rule_words
from ratherthan_dashboard.sections.section import left_out
from ratherthan_dashboard.session import address, loading
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.recent import Recent
from ratherthan_dashboard.work.table_and_model import TableAndModel

TITLE = "Which columns cause which?"
NOTE = "You give the arrows, and a change flows along them. Each equation is fitted from the table."
ILLUSTRATION = "These arrows are an illustration: plausible, but not established. Edit them freely."
SWITCHED_OFF = "Columns change alone at present, so no answer uses these arrows."
PAIRS_NOTE = (
    "Strongly related pairs. The table cannot tell which is the cause, or whether either is."
)
FIRST_PAIRS, MOST_PAIRS = 3, 12
# The equations scroll, within this many pixels, when there are more than a few.
FEW_EQUATIONS, HEIGHT = 3, 470
# Graphs of so many layers scroll sideways on a narrow screen.
WIDE, DEEP = 3, 5


@dataclass(slots=True)
class ArrowsView:
    """The arrow that is being chosen, and the candidates for the latest explainer."""

    cause: str | None = None
    effect: str | None = None
    all_pairs: bool = False
    pairs: Recent[tuple[RelatedPair, ...]] = field(default_factory=lambda: Recent(1))


def show(editor: RulesEditor) -> None:
    """Draw the card. Arrows that are switched off are shown with their equations too."""
    asked = editor.question
    view = current_session().view(ArrowsView, asked.table_key)
    loaded = loading.prepare(asked.flowing(True)) if asked.rules.causes else editor.loaded
    note = ILLUSTRATION if loaded.is_illustrated else NOTE
    if asked.rules.causes and not editor.loaded.rules.causes:
        note = SWITCHED_OFF
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.html(markup.heading(TITLE, note))
        _files(editor)
    with st.container(key="arrow_problem"):
        controls.problem(editor.view.problems.pop("arrows", None))
    left, right = st.columns([1.7, 1] if editor.rules.causes else 2, gap="medium")
    with left:
        _new_arrow(editor, view, loaded)
        if editor.rules.causes:
            _drawing(loaded)
        elif asked.illustration:
            label, flowing = "Start from the example's illustration", asked.flowing(True)
            st.button(
                label, key="illustrate", type="tertiary", on_click=address.ask, args=[flowing]
            )
    equations = loaded.explainer.equations
    with left if equations else right:
        _pairs(editor, view, loaded)
    if equations:
        is_long = len(equations) > FEW_EQUATIONS
        with right.container(key="equations", gap=None, height=HEIGHT if is_long else "content"):
            for equation in equations.values():
                _equation(editor, equation)


def _new_arrow(editor: RulesEditor, view: ArrowsView, loaded: TableAndModel) -> None:
    titles = {name: rule_words.column_title(name, editor.rules) for name in _columns(loaded)}

    def pick(end: str, label: str) -> None:
        chosen = getattr(view, end)
        controls.choose(
            label,
            f"arrow_{end}",
            {None: f"{label}…", **titles},
            chosen if chosen in titles else None,
            partial(setattr, view, end),
            label_visibility="collapsed",
        )

    def add() -> None:
        if view.cause is None or view.effect is None:
            editor.view.problems["arrows"] = RulesError("Choose a cause and its effect first.")
            return
        _add(editor, view.cause, view.effect)
        if (view.cause, view.effect) in editor.rules.arrows:
            view.cause = view.effect = None

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="new_arrow"):
        pick("cause", "Cause")
        st.html(markup.element("arrow", "→"), width="content")
        pick("effect", "Effect")
        # Never disabled: the click may arrive together with the second choice.
        st.button("Add the arrow", key="add_arrow", type="primary", on_click=add)


def _columns(loaded: TableAndModel) -> list[str]:
    """List the model's columns, then the table's others, but for its outcomes and ids."""
    explainer = loaded.explainer
    roles = [cells.name for cells in (loaded.recorded, loaded.ids) if cells is not None]
    flags = [flag for flags in explainer.one_hot.values() for flag in flags]
    others = (str(key) for key in explainer.arguments["data"] if key not in {*roles, *flags})
    return [*dict.fromkeys([*explainer.labels, *others])]


def _drawing(loaded: TableAndModel) -> None:
    graph = ColumnGraph(loaded.explainer)
    figure, layout = graph.bare()
    depth = len(layout.layers)
    style = "deep" if depth >= DEEP else "wide" if depth >= WIDE else "narrow"
    with st.container(key="arrows_drawing", gap=None):
        controls.chart(figure, "arrows_chart", "Chart: the causal graph")
        cut = left_out(len(layout.names), len(graph.graph), "columns")
        st.html(markup.element(f"note rt-{style}", cut))


def _equation(editor: RulesEditor, equation: Equation) -> None:
    rules, effect = editor.rules, equation.column
    with st.container(key=f"equation_{_key(editor, effect)}", gap="xxsmall"):
        with st.container(horizontal=True, gap="xxsmall"):
            for cause in equation.causes:
                st.button(
                    text.markdown(rule_words.arrow(cause, effect, rules)),
                    key=f"drop_arrow_{_key(editor, cause, effect)}",
                    icon=":material/close:",
                    icon_position="right",
                    on_click=_remove,
                    args=(editor, cause, effect),
                )
        fit = markup.element("caution" if equation.is_poor else "note", equation.fit_sentence())
        st.html(markup.element("sentence", equation.sentence()) + fit)


def _pairs(editor: RulesEditor, view: ArrowsView, loaded: TableAndModel) -> None:
    explainer, columns = loaded.explainer, {*_columns(loaded)}
    found = view.pairs.get(explainer, lambda: explainer.related_pairs(MOST_PAIRS))
    if not (pairs := [pair for pair in found if {pair.first, pair.second} <= columns]):
        return
    with st.container(key="related", gap="xxsmall"):
        st.html(markup.element("note", PAIRS_NOTE))
        for pair in pairs if view.all_pairs else pairs[:FIRST_PAIRS]:
            ends = pair.first, pair.second
            with st.container(horizontal=True, gap="xxsmall", key=f"pair_{_key(editor, *ends)}"):
                for cause, effect in (ends, ends[::-1]):
                    st.button(
                        text.markdown(rule_words.arrow(cause, effect, editor.rules)),
                        key=f"accept_arrow_{_key(editor, cause, effect)}",
                        icon=":material/add:",
                        on_click=_add,
                        args=(editor, cause, effect),
                    )
                st.html(markup.element("note", f"strength {pair.strength:.2f}"), width="content")
        controls.all_or_few(len(pairs), FIRST_PAIRS, "pair", view, "all_pairs")


def _files(editor: RulesEditor) -> None:
    rules = editor.rules

    def load(name: str, content: bytes) -> None:
        if not editor.change("arrows", lambda rules: rules.with_graph(content)):
            _explain(editor, f"{name} was not loaded.")

    with st.popover("Load a graph", icon=":material/upload:", key="load_graph"):
        controls.note("A DOT or GraphML file that names the columns. It replaces the arrows.")
        controls.upload(
            "Graph file", "graph_file", "Fitting the equations", load, LARGEST_FILE // 10**6
        )
    if rules.causes:
        controls.download("DOT", rules.to_dot(), "causes.dot", "text/vnd.graphviz", key="save_dot")
        controls.download(
            "GraphML", rules.to_graphml(), "causes.graphml", "application/xml", key="save_graphml"
        )


def _add(editor: RulesEditor, cause: str, effect: str) -> None:
    def added(rules: Rules) -> Rules:
        return rules.with_arrows([*rules.arrows, (cause, effect)])

    if not editor.change("arrows", added):
        _explain(editor, f"{rule_words.arrow(cause, effect, editor.rules)} was not added.")


def _remove(editor: RulesEditor, *arrow: str) -> None:
    editor.change("arrows", lambda rules: rules.with_arrows(a for a in rules.arrows if a != arrow))


def _explain(editor: RulesEditor, outcome: str) -> None:
    editor.view.problems["arrows"] = RulesError(f"{outcome} {editor.view.problems['arrows']}")


def _key(editor: RulesEditor, *names: str) -> str:
    """Name columns in a widget's key, so that a second click cannot reach another arrow."""
    explainer = editor.loaded.explainer
    columns = [*map(str, explainer.arguments["data"]), *explainer.labels]
    return "_".join(str(columns.index(name)) for name in names)
