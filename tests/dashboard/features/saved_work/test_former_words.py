"""Work and links from before German credit's words were corrected open whole."""

import json
from pathlib import Path

from dashboard.features.saved_work.test_saved_work import open_work, warnings
from dashboard.pages import open_page, session_of
from ratherthan import Rules
from ratherthan_dashboard import text
from ratherthan_dashboard.work import rules_link
from ratherthan_dashboard.work.former_words import NOTE, current_link

# In the first release's words. Never edit it: every later release must open it.
SAMPLE = (Path(__file__).parent / "former-words.json").read_bytes()


def test_saved_work_opens_on_the_same_codes():
    page = open_work(open_page(example="tennis"), SAMPLE)
    assert warnings(page) == [text.markdown(NOTE)]
    asked = session_of(page).question
    assert dict(asked.edits) == {"residence_level": "1 to 3 years", "savings": "less than 100 DM"}
    assert len(asked.rules.limiting) == 15
    assert "housing == 'renting' and property == 'house or land'" in asked.rules.forbid
    assert asked.rules.ranges["instalment_level"] == ("25 to 34%", "20 to 24%", "under 20%")
    assert asked.rules.labels == asked.own_rules.labels
    pages = session_of(page).parameters_by_page(asked)
    assert pages["compare"] == {"other_row": "101", "other_set.foreign_worker": "foreign"}
    assert pages["audit"]["where"].startswith("purpose == 'something else' and existing_loans in")
    assert json.loads(pages["questions"]["values"]) == [
        ["checking", "==", "200+ DM (or salary paid in)"],
        ["instalment_level", ">=", "20 to 24%"],
    ]


def test_a_link_opens_on_the_same_codes():
    rules = rules_link.pack(Rules(forbid=["dependants > 1"]), Rules())
    edits = {"set.housing": "owned", "set.existing_loans": "2"}
    page = open_page(example="german-credit", model="tree", rules=rules, **edits)
    asked = session_of(page).question
    assert warnings(page) == []
    assert dict(asked.edits) == {"existing_loans": "two or three", "housing": "renting"}
    assert asked.rules.forbid == ("dependants == 'three or more'",)


def test_what_is_damaged_or_about_another_table_is_left_alone():
    for link in (
        {"values": "[[1]]", "where": "age >", "set.dependants": "many"},
        {"values": '[[[], "==", {}]]'},
        {"example": "own", "set.housing": "owned"},
    ):
        assert current_link(link) == link
