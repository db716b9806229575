import io
import zipfile

import pytest
from playwright.sync_api import expect

from browser.screen import FIRST_LOAD
from dashboard.own_files import HIGH, IMAGE, LOW, csv, model, model_file, opening_row, people
from ratherthan import Explainer
from ratherthan.training import train

pytestmark = pytest.mark.slow


def upload(screen, card, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    screen.keyed(card).locator("input[type=file]").set_input_files(file)
    expect(screen.part("loaded", card)).to_contain_text(name, timeout=FIRST_LOAD)
    screen.page.locator("[data-test-script-state=notRunning]").wait_for(timeout=FIRST_LOAD)


def test_a_table_and_a_model_reach_a_proved_answer(screen):
    table = people().assign(**{f"{IMAGE} total": "none"}).rename(columns={"a.b": "A B"})
    screen.page.goto(f"{screen.address}/data")
    upload(screen, "card_table", "<b>$x$.csv", csv(table, sep=";", decimal=","))
    upload(screen, "card_model", "*model*.skops", model_file("logistic"))
    expect(screen.part("remarks")).to_contain_text("Matched 'A B' to the model's 'a.b'.")
    expect(screen.part("matrix").locator("th")).to_have_text([LOW, HIGH, LOW, HIGH])
    assert not screen.page.locator("img").count()

    screen.press("go")
    explainer = Explainer(model("logistic"), people())
    screen.expect_answer(explainer.why(row := opening_row(explainer)))
    expect(screen.part("proved", "card_answer")).to_be_visible()
    expect(screen.keyed("row")).to_contain_text(f"person_id {table['person_id'][row]}")


def test_a_model_is_trained_from_a_table_alone(screen):
    screen.page.goto(f"{screen.address}/data")
    upload(screen, "card_table", "people.csv", csv(people()))
    screen.select("model_kind", "Decision tree")
    screen.press("train")
    counts = train(people(), "income", "tree").confusion.to_numpy().flat
    expect(screen.part("count")).to_have_text(list(map(str, counts)), timeout=FIRST_LOAD)
    with screen.page.expect_download() as download:
        screen.press("download")
    saved = zipfile.ZipFile(io.BytesIO(download.value.path().read_bytes()))
    assert b"DecisionTreeClassifier" in saved.read("schema.json")

    screen.press("go")
    explainer = Explainer(model(), people())
    screen.expect_answer(explainer.why(row := opening_row(explainer)))
    screen.press("next")
    screen.expect_answer(explainer.why(row + 1))
    screen.page.get_by_role("link", name="Data and model").click()
    expect(screen.part("loaded", "card_model")).to_contain_text("Decision tree")
    screen.page.get_by_role("link", name="Why?").click()
    expect(screen.keyed("row")).to_contain_text(f"person_id {people()['person_id'][row + 1]}")
