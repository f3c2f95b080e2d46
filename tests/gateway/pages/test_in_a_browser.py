"""The pages in a real Chromium."""

import re

import pytest
from playwright.sync_api import expect, sync_playwright
from starlette.responses import HTMLResponse

from importer.sources.document import Document
from importer.text.front_matter import FrontMatter
from tests.support.documents import payload, put
from tests.support.knowledge import fact, note
from tests.support.pages import AFTER, BEFORE, tell_of_a_move
from tests.support.scripted_provider import simulated
from tests.support.threads import Served, stop
from tests.support.tools import require_tool

TOKEN = "the-gateways-token"
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 340, "height": 700}
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    chromium = require_tool("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def page(browser):
    with browser.new_context(viewport=PHONE) as context:
        yield context.new_page()


@pytest.fixture
def visit_another_site(page):
    """Opens a page with this HTML. To a browser, `localhost` is another site than 127.0.0.1."""
    servers = []

    def visit(html):
        async def app(scope, receive, send):
            if scope["type"] == "http":
                await HTMLResponse(html)(scope, receive, send)

        servers.append(Served(lambda: app))
        page.goto(servers[-1].url.replace("127.0.0.1", "localhost"))

    yield visit
    stop(*servers)


def enter(page, text):
    expect(page.locator(":focus")).to_be_visible()  # autofocus can come after the load
    page.keyboard.type(text)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_from_a_question_to_an_entity_to_an_ended_fact_to_its_sentence_without_scripts(
    rig, service, browser, viewport
):
    tell_of_a_move(rig, service)
    rig.restart(gateway_token=TOKEN)
    with browser.new_context(viewport=viewport, java_script_enabled=False) as context:
        page, requested = context.new_page(), []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(rig.url)
        enter(page, TOKEN)
        enter(page, "Where does Atlas run?")
        expect(page).to_have_title("Where does Atlas run? · graphiti-gateway")
        assert page.locator("#facts .claim").all_inner_texts() == [AFTER, BEFORE]
        assert fits(page)

        page.get_by_role("link", name="Atlas", exact=True).first.click()
        expect(page).to_have_title("Atlas · graphiti-gateway")
        assert page.locator("#holds .claim").all_inner_texts() == [AFTER]
        timeline = page.locator("#timeline")
        expect(timeline).to_contain_text(f"2025-06-01 {BEFORE}")
        expect(timeline).to_contain_text(f"Ended by: {AFTER} In Move")
        assert fits(page)

        timeline.get_by_role("link", name="Servers").click()
        expect(page).to_have_title("Servers · graphiti-gateway")
        marked = "".join(page.locator("mark").all_inner_texts())
        assert marked == "Since January, Atlas runs at Hetzner, in Falkenstein"
        expect(page.locator("#here")).to_be_in_viewport()
        expect(page.get_by_role("link", name="Open in Obsidian")).to_be_in_viewport()
        assert fits(page)
    assert all(url.startswith(rig.url) for url in requested)


def tab_to(page, target):
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.and_(page.locator(":focus")).count():
            return
    pytest.fail("The keyboard does not reach it.")


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_from_a_question_to_its_answer_to_the_cited_sentence_by_keyboard_alone(
    rig, browser, viewport
):
    rig.restart(model_name="simulated", max_hold_seconds=30)
    rig.provider.otherwise = simulated()
    filler = "\n\n".join(f"Paragraph {n} is about the weather." for n in range(40))
    put(
        rig, "Garden.md", f"{filler}\n\n> [!tip]- Power\n> The pump draws **40** watts.\n\n{filler}"
    )
    with browser.new_context(viewport=viewport, java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(rig.url)
        expect(page.get_by_role("searchbox")).to_be_focused()
        page.keyboard.type("What does the pump draw?")
        button = page.get_by_role("button", name="Answer")
        expect(button).to_have_accessible_description(re.compile("costs one request"))
        tab_to(page, button)
        enter(page, "")
        expect(page.locator("#answer bdi").first).to_contain_text("40 watts")
        assert fits(page)

        page.reload()
        tab_to(page, page.get_by_role("link", name=re.compile(r"^\[\d+\]$")).first)
        enter(page, "")
        assert "".join(page.locator("mark").all_inner_texts()).endswith("The pump draws 40 watts")
        expect(page.locator("mark").last).to_be_in_viewport()
        assert fits(page)
    assert len(rig.provider.calls) == 1


def test_the_filters_list_the_open_tasks_of_notes_with_a_property(rig, page):
    for name, status in (("Roof", "active"), ("Shed", "paused")):
        text, fields = f"- [ ] Paint the {name}\n- [x] Buy paint", FrontMatter(f"status: {status}")
        put(
            rig,
            f"{name}.md",
            text,
            **payload(Document("obsidian", f"{name}.md", name, text, 0, fields)),
        )
    page.goto(rig.url)
    page.get_by_text("Filters and date").click()
    page.get_by_label("Tasks").select_option("open")
    page.get_by_label("Properties").fill("status: active")
    page.get_by_role("button", name="Search").click()

    expect(page.locator("#passages .excerpt")).to_have_text([re.compile("Paint the Roof$")])


@pytest.mark.parametrize("place", ["at=The+pump+hums.", "heading=Cellar"])
def test_signing_in_keeps_the_place_in_a_note(rig, page, place):
    put(rig, "A.md", "It rains.\n\n" * 80 + "## Cellar\nThe pump hums.")
    rig.restart(gateway_token=TOKEN)
    page.goto(f"{rig.url}/pages/note?path=A.md&{place}#here")
    page.get_by_label("Token").focus()
    enter(page, TOKEN)
    expect(page.get_by_text("The pump hums")).to_be_in_viewport()


def test_a_node_of_the_drawing_is_a_link_that_the_keyboard_reaches(rig, service, page):
    tell_of_a_move(rig, service)
    page.goto(f"{rig.url}/pages/entity/Atlas")
    page.locator(".drawing").get_by_role("link", name="Cellar").focus()
    enter(page, "")
    expect(page.get_by_role("heading", level=1)).to_have_text("Cellar")


def test_markup_in_notes_stays_text_and_no_page_breaks_its_own_policy(rig, service, page):
    markup = '"><img src=x onerror=alert(1)><script>alert(2)</script>'
    text = f"{markup} pump {'x' * 120} [a](javascript:alert(3)) ![b](https://b.example/b.png)"
    episode = note(rig, "A.md", f"{text}\n\n|a|\n|-:|\n|b|", title=markup)
    fact(rig, markup, episode, ends=("Pump", markup), quote=text)
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))

    for path in (
        *("?q=pump", "pages/entities", "pages/entity/Pump", "pages/note?path=A.md"),
        *("pages/changes?since=2000-01-01", f"pages/path?from=Pump&to={markup}"),
    ):
        page.goto(f"{rig.url}/{path}")
        assert markup in page.locator("main").inner_text(), path
        assert page.locator("main :is(img, script, [href^=javascript])").count() == 0
        assert fits(page), path
    assert complaints == []


def test_after_back_the_form_shows_the_filters_that_the_results_obey(rig, page):
    put(rig, "A.md", "A pump. #garden")
    page.goto(f"{rig.url}/?q=pump")
    page.get_by_text("Filters and date").click()
    page.get_by_label("Source").select_option("youtube")
    page.get_by_label("Tag").focus()
    enter(page, "kitchen")

    page.go_back()

    expect(page.locator("#passages")).to_contain_text("A pump")
    assert [page.get_by_label(name).input_value() for name in ("Tag", "Source")] == ["", ""]


def test_a_link_that_is_clicked_on_another_site_shows_its_results(rig, page, visit_another_site):
    put(rig, "A.md", "The pump hums.")
    rig.restart(gateway_token=TOKEN)
    page.goto(rig.url)
    enter(page, TOKEN)

    visit_another_site(f'<a href="{rig.url}/?q=pump&utm_source=feed">link</a>')
    page.get_by_role("link").click()

    expect(page.locator("#passages")).to_contain_text("The pump hums.")


def test_signing_in_leads_to_the_wanted_page_and_signing_out_closes_it(rig, page):
    rig.restart(gateway_token=TOKEN)
    page.goto(f"{rig.url}/pages/status")
    enter(page, "a typo")
    expect(page.get_by_role("alert")).to_have_text("That is not this gateway's token.")
    enter(page, TOKEN)
    expect(page).to_have_title("Status · graphiti-gateway")

    page.get_by_role("button", name="Sign out").click()
    expect(page).to_have_title("Sign in · graphiti-gateway")
    assert page.goto(f"{rig.url}/pages/status").status == 401


def test_the_status_renews_itself_and_outlasts_a_restart(rig, page):
    page.clock.install()
    page.goto(f"{rig.url}/pages/status")
    rig.stop_gateway()
    page.clock.run_for(15_000)
    expect(page.locator(".stale")).to_contain_text("Is it working?")

    rig.restart()
    rig.http.post("/admin/maintenance", json={"on": True})
    page.clock.run_for(15_000)
    expect(page.locator("#state")).to_contain_text("Maintenance.")
    expect(page.locator(".stale")).to_have_count(0)


def test_renewing_the_summary_leaves_a_half_typed_query(rig, page):
    page.clock.install()
    page.goto(rig.url)
    page.get_by_role("searchbox").press_sequentially("half a que")
    rig.http.post("/admin/maintenance", json={"on": True})
    page.clock.run_for(15_000)
    expect(page.locator("#state")).to_contain_text("Maintenance.")
    expect(page.get_by_role("searchbox")).to_have_value("half a que")
