import httpx
import pytest

from gateway.pages.access import LINK_SECONDS, SESSION_SECONDS, sign_in_link
from tests.support.documents import put
from tests.support.pages import text_of

TOKEN = "the-gateways-token"
PAGES = ("entities", "entity/x", "note?path=A.md", "path", "changes", "status")


@pytest.fixture
def browser(rig):
    rig.restart(gateway_token=TOKEN)
    with httpx.Client(base_url=rig.url, trust_env=False, timeout=60) as client:
        yield client


def sign_in(browser, headers=None, **fields):
    return browser.post("/pages/sign-in", data={"token": TOKEN, **fields}, headers=headers)


def test_without_the_token_each_page_is_the_sign_in_form(browser):
    for path in ("/", *(f"/pages/{name}" for name in PAGES)):
        page = browser.get(path)
        assert (page.status_code, text_of(page)[:7]) == (401, "Sign in")


def test_a_session_opens_the_pages_and_no_other_route(browser):
    cookie = sign_in(browser, token=f" {TOKEN} ").headers["set-cookie"]

    assert {"httponly", "samesite=lax"} <= set(cookie.lower().split("; ")) and TOKEN not in cookie
    assert [browser.get(path).status_code for path in ("/", "/entities")] == [200, 401]
    assert browser.post("/admin/resume", json={}).status_code == 401


def test_the_token_as_a_browsers_password_opens_the_pages_too(browser):
    assert [browser.get("/", auth=("", word)).status_code for word in (TOKEN, "x")] == [200, 401]


def test_a_session_outlasts_a_restart_but_not_a_new_token(rig, browser):
    sign_in(browser)
    rig.restart()
    assert browser.get("/").status_code == 200
    rig.restart(gateway_token=f"{TOKEN}-2")
    assert browser.get("/").status_code == 401


def test_a_link_signs_in_without_holding_the_token(rig, browser):
    link = sign_in_link(TOKEN, rig.clock())
    code = {"authorization": f"Bearer {link.partition('=')[2]}"}

    assert browser.get(link, follow_redirects=True).status_code == 200
    assert TOKEN not in link
    assert browser.get("/entities", headers=code).status_code == 401


def test_a_link_that_has_lapsed_or_is_changed_or_of_another_gateway_signs_nobody_in(rig, browser):
    lapsed = sign_in_link(TOKEN, rig.clock() - LINK_SECONDS)
    prolonged, foreign = lapsed.replace("=", "=9"), sign_in_link("another", rig.clock())
    for link in (lapsed, prolonged, foreign, "/pages/sign-in?code=ä"):
        page = browser.get(link)
        assert (page.status_code, "no longer works" in page.text) == (401, True)


def test_a_session_expires(rig, browser):
    sign_in(browser)
    rig.clock.advance(SESSION_SECONDS)
    assert browser.get("/").status_code == 401


def test_after_signing_out_a_copy_of_the_cookie_opens_nothing(browser):
    cookie = sign_in(browser).headers["set-cookie"].partition(";")[0]
    browser.post("/pages/sign-out")
    assert browser.get("/", headers={"cookie": cookie}).status_code == 401


def test_forms_of_other_sites_sign_nobody_in_or_out(browser):
    elsewhere = ({"sec-fetch-site": "same-site"}, {"origin": "http://other.example"})
    assert [sign_in(browser, headers).status_code for headers in elsewhere] == [403, 403]
    sign_in(browser)
    for headers in elsewhere:
        browser.post("/pages/sign-out", headers=headers)
    assert browser.get("/").status_code == 200


def test_signing_in_leads_to_no_other_site(browser):
    targets = ("/?q=a", "//other.example", "https://other.example", "/\\other.example")
    places = [sign_in(browser, next=target).headers["location"] for target in targets]
    assert places == ["/?q=a", "/", "/", "/"]


def test_a_page_that_another_site_opens_without_a_click_asks_first(rig):
    put(rig, "A.md", "The pump hums.")
    page = text_of(rig.http.get("/?q=pump", headers={"sec-fetch-site": "cross-site"}))
    assert "Search for “pump”" in page and "hums" not in page


def test_without_a_token_the_pages_are_for_loopback_names_only(rig):
    assert rig.http.get("/pages/status", headers={"host": "other.example"}).status_code == 403
