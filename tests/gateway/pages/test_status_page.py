import os
import re
import subprocess

from tests.support.scripted_provider import error
from tests.support.tools import require_tool

TOKEN = "the-gateways-token"


def text_in_chromium(url, profile):
    command = [
        require_tool("chromium"),
        *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update"),
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        f"--user-data-dir={profile}",
        *("--dump-dom", url),
    ]
    html = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    return " ".join(re.sub("<[^>]*>", " ", html).split())


def test_a_browser_that_gives_the_token_as_password_sees_the_four_answers(rig, tmp_path):
    rig.restart(gateway_token=TOKEN)
    rig.post("Title of a note")
    rig.provider.script.append(error(429, retry_after=7200))
    rig.post("Title of another")
    report = {"last_run_at": 0, "queue": {"youtube": {"done": 1, "queued": 4}}}
    rig.http.post("/importer/report", json={**report, "estimated_finish_at": 1_800_000_000})

    text = text_in_chromium(rig.url.replace("//", f"//operator:{TOKEN}@"), tmp_path / "profile")

    assert "Is it working? Yes, and paused for" in text
    assert "What blocks it? Quota exhausted" in text
    assert "When is it finished? About 2027-01-15 08:00 UTC. Done 1 Waiting 4" in text
    assert "Where did the quota go? 3 calls" in text
    assert "Title of" not in text


def test_the_page_loads_nothing_from_elsewhere(rig):
    page = rig.http.get("/")

    assert "has not reported yet" in page.text
    assert page.headers["content-security-policy"].startswith("default-src 'none'")
    assert not re.search(r"src=|href=|url\(", page.text)
