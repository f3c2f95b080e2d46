"""The status page's search box, in a real browser."""

import pytest
from playwright.sync_api import sync_playwright

from tests.support.documents import put
from tests.support.knowledge import fact
from tests.support.tools import require_tool

TOKEN = "the-gateways-token"
PHONE = {"width": 340, "height": 700}


@pytest.fixture(scope="module")
def browser():
    chromium = require_tool("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def page(browser):
    login = {"username": "", "password": TOKEN}
    with browser.new_context(viewport=PHONE, http_credentials=login) as context:
        yield context.new_page()


def submit(page):
    with page.expect_navigation():
        page.keyboard.press("Enter")
    return page.locator("#search")


def test_a_search_by_keyboard_on_a_phone_with_the_token(rig, service, page):
    rig.restart(gateway_token=TOKEN)
    markup = "<img src=x onerror=alert(1)><script>alert(2)</script>"
    put(rig, "A.md", f"{markup} Two pumps. {'x' * 120} #garden", title=markup)
    put(rig, "B.md", "A pump with no tag.")
    service.facts = [{"uuid": fact(rig, markup)}]
    page.goto(rig.url)

    page.keyboard.press("Tab")
    page.keyboard.type('pump "><b')
    box = submit(page)
    assert page.get_by_role("searchbox").input_value() == 'pump "><b'
    assert box.inner_text().count(markup) == 3
    assert box.locator("img, script, a:not([href^='obsidian://open?'])").count() == 0
    assert box.evaluate("box => box.offsetLeft + box.scrollWidth") <= PHONE["width"]
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    page.get_by_role("searchbox").fill("pump")
    page.get_by_label("Tag", exact=True).fill("garden")
    box = submit(page)
    assert box.locator("mark").all_inner_texts() == ["pumps"]
    assert box.get_by_role("link").get_attribute("href").endswith("vault=My%20Vault&file=A.md")


def test_empty_and_failed_searches_say_so(rig, page):
    page.goto(rig.url)
    page.get_by_role("searchbox").fill("pump")
    assert "Nothing found" in submit(page).get_by_role("status").inner_text()
    page.goto(f"{rig.url}/?q=pump&since=May")
    assert "since: must be a date" in page.get_by_role("alert").inner_text()


def test_the_page_renews_itself_but_not_over_a_query(rig, page):
    page.clock.install()
    page.goto(rig.url)
    with page.expect_navigation():
        page.clock.run_for(16_000)

    page.get_by_role("searchbox").fill("half a que")
    page.get_by_role("searchbox").blur()
    page.evaluate("navigation.onnavigate = () => { window.left = true }; window.left = false")
    page.clock.run_for(60_000)
    assert page.evaluate("window.left") is False
    assert page.locator("meta[http-equiv=refresh]").count() == 0


def test_another_site_cannot_start_a_search(rig):
    put(rig, "A.md", "The pump hums.")
    pages = [
        rig.http.get("/?q=pump", headers={"sec-fetch-site": s}) for s in ("none", "cross-site")
    ]
    assert ["hums" in page.text for page in pages] == [True, False]
