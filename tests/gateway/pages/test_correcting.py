"""The buttons that correct the graph, in a real Chromium."""

import asyncio

import pytest
from playwright.sync_api import expect

from gateway.derivation import correcting
from tests.gateway.pages.test_in_a_browser import DESKTOP, PHONE, browser, fits
from tests.support.knowledge import ask, entity, fact, note
from tests.support.lean_graph import entity_names
from tests.support.pages import text_of, visit

__all__ = ["browser"]
FAST, OLD, RED = "Nextcloud is fast.", "Next Cloud is old.", "Nextcloud is red."


@pytest.fixture(autouse=True)
def clouds(rig, monkeypatch):
    monkeypatch.setattr(correcting, "CLICK_SECONDS", 120)  # Neo4j has yet to plan the queries
    one, other = note(rig, "A.md"), note(rig, "B.md")
    fact(rig, FAST, one, ends=["Nextcloud"])
    fact(rig, RED, one, ends=["Nextcloud"])
    fact(rig, OLD, other, ends=["Next Cloud"])


def click(page, name, within=None):
    (within or page).get_by_text(name, exact=True).first.click(timeout=120_000)


def press(page, name, within=None):
    """By the keyboard alone."""
    wanted = (within or page).get_by_text(name, exact=True).first
    for _ in range(80):
        if wanted.evaluate("element => element === document.activeElement"):
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {name}")


@pytest.fixture(
    params=[(DESKTOP, click), (PHONE, click), (DESKTOP, press)],
    ids=["desktop", "phone", "keyboard"],
)
def user(request, browser):
    viewport, use = request.param
    with browser.new_context(viewport=viewport) as context:
        yield context.new_page(), use


def post(rig, kind, text, other="", **options):
    form = {"group_id": "notes", "kind": kind, "text": text, "other": other}
    return rig.http.post("/pages/correct", data=form, follow_redirects=True, **options)


def test_two_entities_are_joined_and_that_is_undone(rig, user):
    page, use = user
    page.goto(f"{rig.url}/pages/entity/Next Cloud")
    expect(page.locator(".duplicate")).to_contain_text("This may be the same as Nextcloud")

    use(page, "Join as “Nextcloud”")
    expect(page.get_by_role("status")).to_contain_text("Joined “Nextcloud” and “Next Cloud”")
    expect(page.get_by_role("heading", level=1)).to_have_text("Nextcloud")  # at the old address
    assert sorted(page.locator("#holds .claim").all_inner_texts()) == [OLD, FAST, RED]
    assert fits(page)

    page.goto(f"{rig.url}/pages/review")
    use(page, "Undo")
    expect(page.get_by_role("status")).to_have_text("Undone.")
    expect(page.locator("#duplicates")).to_contain_text(OLD)
    assert (entity_names(rig.cypher), fits(page)) == (["Next Cloud", "Nextcloud"], True)
    assert rig.provider.calls == []


def test_two_facts_are_dropped(rig, user):
    page, use = user
    page.goto(f"{rig.url}/pages/entity/Nextcloud")
    for sentence in (RED, FAST):
        shown = page.locator(".fact", has_text=sentence)
        expect(shown.get_by_text("Wrong?")).to_have_css("opacity", "1")
        use(page, "Wrong?", shown)
        use(page, "Drop this fact", shown)
        expect(page.get_by_role("status")).to_contain_text(f"Dropped “{sentence}”")
        assert fits(page)

    expect(page.locator("#holds")).to_contain_text("Nothing.")
    assert f"Dropped “{FAST}” Undo Dropped “{RED}” Undo" in visit(rig, "/pages/review")


def test_any_entity_can_be_looked_up_to_join_it_and_a_name_can_be_parted(rig):
    fact(rig, "The box hums.", note(rig, "C.md"), ends=["Box"])
    assert "Join as “Box”" in visit(rig, "/pages/entity/Nextcloud", same_as="box")
    post(rig, "same", "Nextcloud", "Box")
    assert "Box Is something else" in visit(rig, "/pages/entity/Box")

    parted = post(rig, "different", "Nextcloud", "Box")

    page = text_of(parted)
    assert "Your corrections 1 " in page and "Kept apart “Nextcloud” and “Box”" in page
    assert entity_names(rig.cypher) == ["Box", "Next Cloud", "Nextcloud"]

    rig.http.post("/pages/undo", data={"group_id": "notes", "id": parted.url.params["done"]})
    assert "Joined “Nextcloud” and “Box”" in visit(rig, "/pages/review")
    assert entity_names(rig.cypher) == ["Next Cloud", "Nextcloud"]


def test_a_page_that_fails_after_a_click_says_that_the_click_is_saved(rig):
    page = rig.http.get("/pages/entity/Nextcloud?as_of=May&done=1&late=1")
    assert "Your correction is saved." in text_of(page)


def test_two_entities_of_one_name_can_be_joined_or_told_apart(rig):
    entity(rig, "Nextcloud", uuid="twin")
    fact(rig, "It syncs.", note(rig, "C.md"), ends=["twin"])
    post(rig, "different", "Nextcloud", "Nextcloud")
    assert ask(rig, "/review")["duplicates_total"] == 2  # each with Next Cloud
    post(rig, "same", "Nextcloud", "Nextcloud")
    assert entity_names(rig.cypher) == ["Next Cloud", "Nextcloud"]


def test_configured_lines_work_beside_the_buttons_and_say_what_they_do(rig):
    post(rig, "wrong", RED)
    lines = {"wrong": [FAST, "Nobody says this."], "different": [["Nextcloud", "Next Cloud"]]}
    rig.http.post("/corrections", json={"group_id": "notes", **lines}).raise_for_status()

    page = text_of(post(rig, "same", "Nextcloud", "Next Cloud"))

    assert ask(rig, "/entities/Nextcloud")["facts"] == []
    assert f"Dropped “{FAST}” In the configuration" in page
    assert "Dropped “Nobody says this.” Matches nothing" in page
    assert "Joined “Nextcloud” and “Next Cloud” Has no effect" in page


def test_a_click_while_notes_are_being_read_is_saved_and_says_so(rig, monkeypatch):
    monkeypatch.setattr(correcting, "CLICK_SECONDS", 0.1)
    with monkeypatch.context() as patched:
        patched.setattr(correcting.Corrector, "_apply", lambda *_: asyncio.Event().wait())
        assert "Not applied yet It is saved" in text_of(post(rig, "wrong", RED))
        rig.restart()
    rig.http.post("/corrections", json={"group_id": "notes"}).raise_for_status()
    assert [one["fact"] for one in ask(rig, "/entities/Nextcloud")["facts"]] == [FAST]


def test_neither_another_site_nor_a_stranger_can_correct(rig):
    for headers in ({"sec-fetch-site": "cross-site"}, {"origin": "https://other.example"}):
        assert post(rig, "wrong", RED, headers=headers).status_code == 403
        assert rig.http.post("/pages/undo", data={"id": "x"}, headers=headers).status_code == 403
    rig.restart(gateway_token="the-gateways-token")
    assert post(rig, "wrong", RED, headers={"authorization": ""}).status_code == 401
    assert rig.cypher("MATCH ()-[r:DORMANT_FACT]->() RETURN r") == []


def test_a_button_leads_back_to_these_pages_only(rig):
    form = {"group_id": "notes", "kind": "wrong", "text": RED, "back": "https://other.example/"}
    assert rig.http.post("/pages/correct", data=form).headers["location"].startswith("/pages/")
