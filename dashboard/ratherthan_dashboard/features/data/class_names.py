"""Which outcome each class code stands for, in a model whose file keeps no names."""

from functools import partial
from typing import Any

import streamlit as st

from ratherthan.files import ClassMatch
from ratherthan.wording import value_text
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.data.upload_state import UploadState


def show(uploads: UploadState, match: ClassMatch) -> None:
    """Draw the match, and a choice among the target's values for each code."""
    classes = uploads.setup.classes or match.classes
    st.html(markup.element("subtitle", "Its outcomes"))
    if classes != match.classes:
        controls.note("The model keeps no class names. These are the ones that you chose.")
    elif match.values:
        controls.note(match.sentence())
    else:
        controls.note(f"{match.sentence()} Choose the target, or name them on the Rules page.")
    titles = {label: value_text(label) for label in (*match.values, *classes)}
    if match.values or classes != match.classes:
        with st.container(key="grid_classes"):
            for code, label in enumerate(classes):
                named = partial(_name, uploads, classes, code)
                controls.choose(f"Code {code} is", f"class_{code}", titles, label, named)
    if classes != match.classes:
        st.button(
            "Back to the match",
            key="matched_classes",
            type="tertiary",
            icon=":material/undo:",
            on_click=partial(uploads.change, classes=None),
        )


def _name(uploads: UploadState, shown: tuple[Any, ...], code: int, label: Any) -> None:
    """Give a code a label. The code that had it takes this one's in exchange."""
    classes = uploads.setup.classes or shown
    named = [classes[code] if other == label else other for other in classes]
    named[code] = label
    uploads.change(classes=tuple(named))
