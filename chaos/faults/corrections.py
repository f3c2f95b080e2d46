"""Somebody corrects the graph on a page, and the import goes on with that correction in force."""

import httpx

from chaos.faults.taking_back import a_landed_note
from chaos.rig import PATIENCE_SECONDS, Breakdown, Rig


def join(rig: Rig) -> None:
    """Two people are made one, and the gateway dies right after the click."""
    one, _, other, *_ = a_landed_note(rig).paragraphs[0].split()
    url = rig.stack.gateway_url
    click = {"group_id": "notes", "kind": "same", "text": one, "other": other}
    with httpx.Client(base_url=url, timeout=PATIENCE_SECONDS, trust_env=False) as browser:
        rig.wait_for_health(neo4j=True, state=True)
        if (reply := browser.post("/pages/correct", data=click, headers={"origin": url})).is_error:
            raise Breakdown(f"a correction got a {reply.status_code}")
        rig.kill("gateway")
        rig.start("gateway")
        rig.wait_for_health(neo4j=True)
        if "<b>Joined</b>" not in browser.get("/pages/review").text:
            raise Breakdown("a correction has not outlasted the gateway")
