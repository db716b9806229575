"""Controls and charts as HTML, with what each does when it is used. Streamlit plays no part.

As in `rendering/`, a label is text and is escaped here; everything else that is a `str` is markup.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import plotly.graph_objects as go
from plotly.io.json import to_json_plotly

from ratherthan_dashboard import text
from ratherthan_dashboard.rendering.markup import box, element, tag

T = TypeVar("T")
Action = Callable[[Any], object]


@dataclass(frozen=True, slots=True)
class Drawing:
    """Keyed elements, each to replace the one of its key. Figures are JSON, by key."""

    subject: str
    markup: str
    figures: Mapping[str, str]
    actions: Mapping[str, Action]


class Canvas:
    """Collects one drawing's actions and figures. `subject` is all that the drawing is about.

    A click names the subject that it was made on, so it is never taken for one on a newer drawing.
    """

    def __init__(self, subject: Hashable) -> None:
        self._subject = str(hash(subject))
        self._actions: dict[str, Action] = {}
        self._figures: dict[str, str] = {}

    def drawing(self, *parts: str) -> Drawing:
        """Finish a drawing that replaces only these keyed parts."""
        return Drawing(self._subject, "".join(parts), self._figures, self._actions)

    def page(self, *parts: str) -> Drawing:
        """Finish a drawing that replaces everything."""
        return self.drawing(box("page", *parts, key="page"))

    def action(self, name: str, action: Action) -> str:
        """Register what happens for the elements whose `data-action` is `name`, and return that."""
        self._actions[name] = action
        return name

    def button(
        self,
        label: str,
        key: str,
        clicked: Callable[[], object],
        style: str = "",
        icon: str | None = None,
        **attributes: Any,
    ) -> str:
        """Set a button. `style` holds classes such as "primary" and "plain"."""
        return tag(
            "button",
            f"button {style}",
            text.html(label),
            type="button",
            key=key,
            data_action=self.action(key, lambda _: clicked()),
            data_icon=icon,
            **attributes,
        )

    def fold(self, label: str, key: str, view: object, field: str, value: object, up: bool) -> str:
        """Set a button that sets one field of a view, to show more or less."""
        icon = "expand_less" if up else "expand_more"
        return self.button(label, key, lambda: setattr(view, field, value), "plain", icon)

    def toggle(self, label: str, view: object, field: str, open_label: str = "") -> str:
        """Set a button that opens what a view's field keeps folded, or folds it again."""
        is_open = getattr(view, field)
        shown = open_label if is_open and open_label else label
        return self.fold(shown, field, view, field, not is_open, is_open)

    def all_or_few(self, total: int, few: int, noun: str, view: object, field: str) -> str:
        """Set the button that switches between the first few things and all of them."""
        label = text.count(total - few, f"more {noun}")
        return self.toggle(label, view, field, "Fewer") if total > few else ""

    def more(self, hidden: int, noun: str, view: object, field: str, step: int) -> str:
        """Set the buttons that lengthen a list by `step`, and shorten it again."""
        extra, label = getattr(view, field), text.count(hidden, f"more {noun}")
        more = self.fold(label, f"more_{noun}s", view, field, extra + step, False)
        fewer = self.fold("Fewer", f"fewer_{noun}s", view, field, 0, True)
        return box("line", more if hidden else "", fewer if extra else "")

    def switcher(
        self, label: str, key: str, titles: Mapping[T, str], chosen: T, changed: Action
    ) -> str:
        """Set a few buttons side by side, of which one is pressed."""
        buttons = (
            self.button(
                title,
                f"{key}_{index}",
                partial(changed, value),
                aria_pressed=str(value == chosen).lower(),
            )
            for index, (value, title) in enumerate(titles.items())
        )
        return box("switcher", *buttons, key=key, role="group", aria_label=label)

    def select(
        self, key: str, titles: Mapping[T, str], chosen: T, changed: Action, **attributes: Any
    ) -> str:
        """Set a select box over any values."""
        values = [*titles]
        options = (
            tag("option", "", text.html(title), value=index, selected=value == chosen)
            for index, (value, title) in enumerate(titles.items())
        )
        action = self.action(key, lambda index: changed(values[int(index)]))
        return tag("select", "", *options, key=key, data_action=action, **attributes)

    def entry(self, key: str, value: str, typed: Callable[[str], object], **attributes: Any) -> str:
        """Set a field to type in. It reports on Enter and on losing focus; a search, at once."""
        action = self.action(key, typed)
        return tag("input", "", key=key, value=value, data_action=action, **attributes)

    def tick(self, label: str, key: str, is_on: bool, changed: Callable[[bool], object]) -> str:
        """Set a tick box."""
        action = self.action(key, changed)
        field = tag("input", "", type="checkbox", key=key, checked=is_on, data_action=action)
        return tag("label", "tick", field, text.html(label))

    def chart(self, figure: go.Figure, key: str, description: str, action: str | None) -> str:
        """Set a chart. The `action` gets the `customdata` of a point that is clicked."""
        drawn = figure.to_dict()
        self._figures[key] = to_json_plotly(drawn)
        return tag(
            "figure",
            "",
            "<div></div>",
            key=key,
            data_action=action,
            role="img",
            aria_label=description,
            style=f"height:{drawn['layout']['height']}px",
        )

    def dialog(self, title: str, key: str, closed: Callable[[], object], *parts: str) -> str:
        """Set a dialog, which is open for as long as it is drawn."""
        close = self.button("Close", f"close_{key}", closed, "plain", "close", data_closes="true")
        heading = box("line spread", element("title", title, "h2"), close)
        return tag(
            "dialog",
            "",
            box("stack", heading, *parts),
            key=key,
            aria_label=title,
            data_action=f"close_{key}",
            data_closes="true",
        )


def labelled(label: str, field: str, style: str = "", key: str | None = None) -> str:
    """Put a label above a field."""
    return tag("label", f"field {style}", tag("span", "", text.html(label)), field, key=key)
