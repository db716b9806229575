"""The private selectors of Streamlit's page, under the names that our style sheets use.

A sheet writes `:--column`, as CSS's draft of custom selectors does, and `:--wrapper-of(…)` for the
one element that Streamlit puts around a container.
"""

import re
from functools import cache
from pathlib import Path

SELECTORS = {
    "alert": '[data-testid="stAlert"]',
    "any-element": "[data-testid]",
    "badge": ".stMarkdownBadge",
    "caption-container": '[data-testid="stCaptionContainer"]',
    "column": '[data-testid="stColumn"]',
    "dialog": '[data-testid="stDialog"]',
    "element-container": '[data-testid="stElementContainer"]',
    "file-uploader": '[data-testid="stFileUploader"]',
    "file-uploader-dropzone": '[data-testid="stFileUploaderDropzone"]',
    "file-uploader-dropzone-instructions": '[data-testid="stFileUploaderDropzoneInstructions"]',
    "header": '[data-testid="stHeader"]',
    "horizontal-block": '[data-testid="stHorizontalBlock"]',
    "html": '[data-testid="stHtml"]',
    "icon-font": '"Material Symbols Rounded"',
    "main-block-container": '[data-testid="stMainBlockContainer"]',
    "markdown-container": '[data-testid="stMarkdownContainer"]',
    "number-steps": '[data-testid^="stNumberInputStep"]',
    "popover-body": '[data-testid="stPopoverBody"]',
    "popover-button": '[data-testid="stPopoverButton"]',
    "progress-bar-track": '[data-testid="stProgressBarTrack"]',
    "radio": '[data-testid="stRadio"]',
    "radio-option": '[data-testid="stRadioOption"]',
    "segment": '[data-variant="segmented_control"]',
    "selected": "[data-selected]",
    "spinner": '[data-testid="stSpinner"]',
    "stale": '[data-stale="true"]',
    "status-widget": '[data-testid="stStatusWidget"]',
    "tertiary": '[kind="tertiary"]',
    "vertical-block": '[data-testid="stVerticalBlock"]',
    "widget-label": '[data-testid="stWidgetLabel"]',
}


@cache
def read_sheet(path: Path) -> str:
    """Return a style sheet with Streamlit's selectors in place of our names for them."""
    sheet = path.read_text(encoding="utf-8").replace(":--wrapper-of(", ":has(> ")
    return re.sub(r"/\*.*?\*/|:--([a-z-]+)", _replacement, sheet, flags=re.DOTALL)


def _replacement(found: re.Match[str]) -> str:
    return SELECTORS[found[1]] if found[1] else ""  # a comment is dropped
