"""What a report holds, and its form as one HTML file that needs no network."""

import base64
import hashlib
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from ratherthan import MOST_REASONS
from ratherthan.saving import write_whole
from ratherthan_dashboard.report_path import SIGNATURE, check_report_path
from ratherthan_dashboard.sections.section import Conclusion, Part, Section, TextTable
from ratherthan_dashboard.streamlit_internals import styles

ASSETS = Path(__file__).parents[1] / "assets"
# A printed chart cannot be hovered over or clicked, so these would be data that nobody sees.
UNSEEN = ("hovertext", "customdata")

_templates = Environment(
    loader=FileSystemLoader(ASSETS),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class Document(ABC):
    """One HTML file."""

    @abstractmethod
    def html(self) -> str:
        """Return the whole file."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file. It replaces an earlier report or notice, and nothing else.

        Raises
        ------
        DataError
            If the path is not that of an HTML file that may be written.
        """
        check_report_path(Path(path))
        write_whole(path, lambda stream: stream.write(self.html().encode()))


@dataclass(frozen=True, kw_only=True, repr=False)
class Report(Document):
    """A question with its answer, ready to `save`. `record` says what the answer rests on."""

    kind: str
    question: str
    about: str
    findings: Sequence[Conclusion]
    verdicts: Sequence[Markup] = ()
    reasons: Sequence[str]
    sections: Sequence[Section[Part]]
    record: Sequence[TextTable]
    rules: Sequence[Section[Part]] = ()
    notes: Mapping[str, str] = field(default_factory=dict)
    style: str = ""  # the page's own style sheet

    def html(self) -> str:
        """Return the whole file."""
        sheets = filter(None, ("style", self.style, "report"))
        scripts = [get_plotlyjs(), _asset("report.js")]
        return render(
            "report.html",
            report=self,
            reasons=self.reasons[:MOST_REASONS],
            version=metadata.version("ratherthan"),
            made=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
            css=Markup("\n".join(styles.read_sheet(ASSETS / f"{name}.css") for name in sheets)),
            scripts=map(Markup, scripts),
            allowed=Markup(" ".join(map(_allowance, scripts))),
            drawing=_drawing,
        )

    def __repr__(self) -> str:
        return f"<Report {self.question}>"


def render(template: str, **values: Any) -> str:
    """Fill in a template under assets/, and sign it as a file that `save` may replace."""
    return _templates.get_template(template).render(signature=Markup(SIGNATURE), **values)


def _asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def _allowance(script: str) -> str:
    """Name a script for the file's content security policy, which lets no other run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _drawing(figure: go.Figure) -> dict[str, Any]:
    drawing: dict[str, Any] = json.loads(figure.to_json(validate=False))
    traces = [{k: v for k, v in trace.items() if k not in UNSEEN} for trace in drawing["data"]]
    return drawing | {"data": traces}
