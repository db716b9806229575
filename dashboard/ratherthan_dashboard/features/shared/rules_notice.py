"""The way out when the rules stop an answer: drop the one that does, or edit them all."""

from collections.abc import Iterable, Sequence
from functools import partial

from ratherthan import Rule
from ratherthan.wording import listed
from ratherthan_dashboard import text
from ratherthan_dashboard.features.shared import live, top_bar
from ratherthan_dashboard.rendering import markup, rule_words
from ratherthan_dashboard.rendering.markup import box
from ratherthan_dashboard.session import address
from ratherthan_dashboard.ui.canvas import Canvas
from ratherthan_dashboard.work.question import PageQuestion

MOST_WAYS = 5


def draw(canvas: Canvas, asked: PageQuestion, ways: Iterable[Sequence[Rule]]) -> str:
    """Offer each set of rules whose removal would let the question be answered."""
    if not (offered := list(dict.fromkeys(map(tuple, filter(None, ways))))):
        return ""
    lines = []
    for index, way in enumerate(offered[:MOST_WAYS]):
        words = listed([rule_words.sentence(rule, asked.rules) for rule in way])
        label = "Drop this rule" if len(way) == 1 else "Drop these rules"
        drop = canvas.button(label, f"relax_{index}", partial(_drop, asked, way), icon="lock_open")
        lines.append(box("line spread", markup.element("sentence", words), drop))
    hidden = len(offered) - MOST_WAYS
    more = f"Dropping any of {text.count(hidden, 'other')} would do too. " if hidden > 0 else ""
    label = f"{more}Edit the rules, or undo a change, on the Rules page"
    edit = canvas.button(label, "edit_rules", partial(live.go_to, top_bar.RULES), "plain")
    return box("stack inset", *lines, edit, key="relax")


def _drop(asked: PageQuestion, way: Sequence[Rule]) -> None:
    address.ask(asked.under(asked.rules.without(*way)))
