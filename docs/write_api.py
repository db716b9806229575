"""Write api.md from the docstrings: `python docs/write_api.py`.

`PUBLIC` says what is drawn, since a name that the manual shows is a promise to users.
"""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ratherthan

PAGE = Path(__file__).with_name("api.md")
OPENING = """\
# API

<!-- Written by write_api.py. Edit the docstrings, and run it again. -->

Import every name here from `ratherthan`. [Python](command-line.md#python) shows them in use, and
`help()` adds an example to each question. A parameter that is not described means what it does for
the class, or for `why`, `query` or `audit`."""
SHARED = re.compile(r"As for `(why|query|audit)`\.|See \[`CausalModel`\]\S+")

# Each section's names, with the members to draw besides the Attributes of their docstrings.
PUBLIC = {
    "Asking": {
        "Explainer": """
            why smallest_change advise group_scores beside_shap route compare nearest deciding_rule
            disagreements query counterfactuals twins contingencies program audit start_audit
            fairness mistakes flips verdict values predictions against with_rules suggest_rules
            breaches related_pairs intervened classes labels inputs one_hot cut_off method rules
            idle_rules equations unread gives_scores line predicted_scores""",
        "Rules": "load from_toml save merged with_arrows with_graph arrows to_dict to_toml graph "
        "to_dot to_graphml",
        "at_least": "",
        "at_most": "",
        "decision_record": "",
        "prepare": "",
    },
    "Results": {
        "Answer": "certainty reasons needed protected best leading headline assurance to_dict "
        "to_frame scores_frame",
        "Contrast": "actual instead applied unusual sentence unlike_sentence",
        "Pair": "range_text",
        "Interval": "",
        "Score": "tier_text reason sentence",
        "Advice": "concession",
        "Verdict": "",
        "Method": "",
    },
    "Causal models": {
        "CausalModel": """
            from_dict from_json load save intervene find_context actual_causes partial_causes
            sufficient_causes responsibility counterfactual_causes presupposed_causes
            bifactual_causes explanations counterfactual_explanations bifactual_explanations
            check_claim to_dict to_json""",
        "ask": "",
    },
}
ERRORS = (
    "RatherThanError DataError ModelError QuestionError NoLineError RulesError CausalModelError"
)
TYPES = {name for names in PUBLIC.values() for name in names if name[0].isupper()}


def sections(subject: Any) -> dict[str, str]:
    """Split a docstring at its underlined headings. The text before the first is under ""."""
    opening, *rest = re.split(r"^(\w+)\n-+\n", inspect.getdoc(subject), flags=re.MULTILINE)
    return {"": opening} | dict(zip(rest[::2], rest[1::2], strict=True))


def entries(section: str) -> list[tuple[str, str]]:
    """Return a section's names, less any type, each with the text indented under it."""
    found = re.findall(r"^(\S.*)\n?((?: +.+\n?)*)", section, re.MULTILINE)
    return [(names.partition(" : ")[0], one_line(text)) for names, text in found]


def one_line(text: str) -> str:
    """Join the lines, and link the types and pages that they name."""
    text = re.sub(r"docs/([\w-]+\.md)", r"[\1](\1)", " ".join(text.split()))
    return re.sub(r"`([A-Z]\w+)`", lambda found: code(found[1]), text)


def code(names: str) -> str:
    return ", ".join(
        f"[`{name}`](#{name.lower()})" if name in TYPES else f"`{name}`"
        for name in names.split(", ")
    )


def call(name: str, subject: Any) -> str:
    """Write a call without its annotations, whose text depends on the libraries' versions."""
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(subject).parameters.values()
        if each.name != "self"
    ]
    return f"{name}{inspect.Signature(parameters)}"


def described(subject: Any, signature: str = "") -> Iterator[str]:
    """Yield the paragraphs on a function or class: its text and result, then its parameters."""
    parts = sections(subject)
    paragraphs = parts[""].strip().split("\n\n")
    lists = [paragraph for paragraph in paragraphs if "\n    " in paragraph]
    said = [one_line(paragraph) for paragraph in paragraphs if paragraph not in lists]
    for heading in ("Returns", "Yields", "Raises"):
        for kind, text in entries(parts.get(heading, "")):
            kind = re.sub(r"\b(?!of\b|or\b)[\w.]+", lambda found: code(found[0]), kind)
            said.append(f"*{heading}* {kind}. {text}".rstrip())
    yield (f"**`{signature}`**\\\n" if signature else "") + " ".join(said)
    parameters = entries("\n".join([*lists, parts.get("Parameters", "")]))
    yield "\n".join(
        f"- {code(names)}: {text}" for names, text in parameters if not SHARED.fullmatch(text)
    )


def table(headings: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    lines = [headings, ("---",) * len(headings), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines) if rows else ""


def paragraphs_on(name: str, members: list[str]) -> Iterator[str]:
    """Members with parameters to explain get a paragraph each, and the others share a table."""
    subject = getattr(ratherthan, name)
    is_called = inspect.isfunction(subject) or subject is ratherthan.Explainer
    yield f"### {name}"
    yield from described(subject, call(name, subject) if is_called else "")
    attributes = entries(sections(subject).get("Attributes", ""))
    rows = [(code(names), text) for names, text in attributes]
    methods = []
    for member in members:
        value = getattr(subject, member)
        shown = call(member, value) if callable(value) else member
        if (parts := sections(value)).keys() & {"Parameters", "Returns"}:
            methods += described(value, shown)
        else:
            rows.append((f"`{shown}`", one_line(parts[""])))
    yield table(("Member", "Meaning"), rows)
    yield from methods


def page() -> str:
    paragraphs = [OPENING]
    for title, names in PUBLIC.items():
        paragraphs.append(f"## {title}")
        for name, members in names.items():
            paragraphs += paragraphs_on(name, members.split())
    errors = [getattr(ratherthan, name) for name in ERRORS.split()]
    rows = [(code(e.__name__), code(e.__base__.__name__), one_line(e.__doc__)) for e in errors]
    paragraphs += ["## Errors", table(("Error", "Is a", "Meaning"), rows)]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
