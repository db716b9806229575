"""The Why page as a visitor handles it."""

from urllib.parse import urlencode

from playwright.sync_api import expect

# Long enough to compile the kernels on a fresh machine.
FIRST_LOAD = 300_000

# Runs in the page: are these the entries of a drawn trace that have this colour?
_DRAWS = """([key, name, colour, expected]) => {
  const trace = document.querySelector(`[data-key=${key}] .js-plotly-plot`)?.data
    ?.find((trace) => trace.name === name);
  const lit = trace?.customdata.flat().filter((_, at) => trace.marker.color[at] === colour);
  return JSON.stringify(lit) === JSON.stringify(expected);
}"""


class Screen:
    def __init__(self, page, address):
        self.page = page
        self.address = address

    def open(self, **link):
        self.visit(f"{self.address}/?{urlencode(link)}")

    def visit(self, url):
        self.page.goto(url)
        self.part("footer").wait_for(timeout=FIRST_LOAD)
        self.settle()

    def settle(self):
        expect(self.page.locator("[aria-busy=true].rt-live")).to_have_count(0)
        self.page.locator("[data-test-script-state=notRunning]").wait_for()
        self.keyed("card_graph").locator(".textpoint text:visible").first.wait_for()

    def keyed(self, key):
        return self.page.locator(f".st-key-{key}, [data-key={key}]")

    def part(self, style, within=None):
        return (self.keyed(within) if within else self.page).locator(f".rt-{style}")

    def press(self, key):
        own = f"button[data-key={key}], summary[data-key={key}]"
        self.page.locator(f"{own}, .st-key-{key} button:visible").first.click()

    def select(self, key, option):
        self.keyed(key).get_by_role("combobox").click()
        self.page.get_by_role("option", name=option, exact=True).click()

    def download(self, key):
        with self.page.expect_download() as started:
            self.press(key)
        return started.value.path()

    def chart_text(self, key):
        return self.keyed(key).locator(".textpoint text")

    def spot_in_chart(self, key, words):
        self.settle()
        label = self.chart_text(key).filter(has_text=words).first
        label.scroll_into_view_if_needed()
        return self.centre(label)

    def centre(self, mark):
        """Plotly draws a chart again once it knows its width, so wait until the mark is still."""
        before = None
        for _ in range(100):
            box = mark.bounding_box()
            if box and box == before:
                return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
            before = box
            self.page.wait_for_timeout(100)
        raise AssertionError(f"{mark} never came to rest")

    def click_in_chart(self, key, words):
        """Plotly takes clicks on an overlay, and only where it has seen the pointer hover."""
        x, y = self.spot_in_chart(key, words)
        self.page.mouse.move(x - 1, y)
        self.keyed(key).locator(".hovertext").wait_for()
        self.page.mouse.click(x, y)

    def expect_drawn(self, key, trace, expected, lit):
        self.page.wait_for_function(_DRAWS, arg=[key, trace, lit, expected])

    def expect_answer(self, answer):
        """Check that the sentence, the pairs and the bars are all this answer's."""
        expect(self.part("headline")).to_have_text(answer.headline())
        expect(self.part("how-sure", "card_answer")).to_have_text(answer.assurance())
        self.settle()
        labels = self.chart_text("bars_chart").filter(has_text=" = ")
        reasons = [f"{score.name} = {score.actual_text}" for score in answer.needed]
        expect(labels).to_have_count(min(len(reasons), 10))
        expect(labels).to_contain_text(reasons[:3])
        assert set(labels.all_text_contents()) <= set(reasons)
        expect(self.part("contrast").first).to_be_visible()
        for listed in self.part("contrast").all():
            pairs = answer.contrasts[int(listed.get_attribute("data-pick"))].pairs
            expect(listed.locator(".rt-change")).to_have_text(
                [f"{pair.name}{pair.actual_text} → {pair.range_text}" for pair in pairs]
            )
