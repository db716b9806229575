"""From the first answer to a file of it, in Firefox. Playwright can drive only its own build."""

import pytest
from marionette_driver import By, Wait, errors
from marionette_driver.marionette import Marionette

from browser.conftest import find_browser
from browser.screen import FIRST_LOAD
from ratherthan import Rules

pytestmark = pytest.mark.slow

# Marionette switches off updates and telemetry. Without DNS, nothing else can leave the machine.
OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}
THRIFTY = {
    "ui.prefersReducedMotion": 1,
    "layout.frame_rate": 10,
    "dom.ipc.processPrelaunch.enabled": False,
}
REDRAWN = (
    errors.NoSuchElementException,
    errors.StaleElementException,
    errors.ElementNotInteractableException,
    errors.ElementClickInterceptedException,
)


@pytest.fixture
def firefox(tmp_path):
    downloads = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(tmp_path),
        "browser.download.alwaysOpenPanel": False,
    }
    driver = Marionette(
        port=0,
        app="fxdesktop",
        bin=find_browser("firefox-esr", "firefox"),
        headless=True,
        prefs=OFFLINE | THRIFTY | downloads,
        workspace=str(tmp_path),
        gecko_log=str(tmp_path / "firefox.log"),
    )
    try:
        driver.start_session()
        driver.set_window_rect(width=1440, height=1000)
        yield driver
    finally:
        driver.cleanup()
        # That makes a new profile, which would try to tidy itself once Python has shut down.
        driver.instance.profile.restore = False


def test_an_answer_is_tried_and_reported_and_a_rule_is_saved(firefox, address, tmp_path):
    def until(condition, seconds=30):
        return Wait(firefox, seconds, ignored_exceptions=REDRAWN).until(lambda _: condition())

    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def press(words, tag="button"):
        path = f"//{tag}[contains(normalize-space(), '{words}')]"
        until(lambda: find("[data-test-script-state=notRunning]"))
        until(lambda: firefox.find_element(By.XPATH, path).click() or True)

    def shows(selector, words):
        until(lambda: words in find(selector).text)

    def downloaded(pattern):
        return until(lambda: next((f for f in tmp_path.glob(pattern) if f.stat().st_size), None))

    firefox.navigate(f"{address}/?example=tennis")
    until(lambda: find(".js-plotly-plot .textpoint text"), FIRST_LOAD / 1000)
    shows(".rt-headline", "Had Humidity been “high”")
    press("Try it")
    shows("body", "With 1 change, the model says")
    press("Report")
    assert "Had Humidity been" in downloaded("*.html").read_text(encoding="utf-8")
    press("Next")
    until(lambda: "row=4" in firefox.get_url())
    firefox.go_back()
    shows(".rt-headline", "Had Humidity been “high”")

    press("Rules", "a")
    until(lambda: find("[aria-label='Cost of Wind']")).send_keys("7")
    until(lambda: find(".st-key-save_rules button").click() or True)
    assert Rules.load(downloaded("*.toml")).costs == {"Wind": 7}
