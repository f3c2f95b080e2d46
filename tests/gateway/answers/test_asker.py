import asyncio
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from starlette.responses import JSONResponse

from gateway.answers.asker import cited
from gateway.calls.call import Call, EpisodeCalls
from gateway.providers.request import ProviderRequest
from gateway.providers.upstream import CHAT
from gateway.settings import DAY
from shared.answers import answer_lines
from tests.support.documents import put, remove
from tests.support.knowledge import fact, note
from tests.support.pages import text_of
from tests.support.scripted_provider import chat, completion, error, prose, simulated, too_large
from tests.support.threads import wait_until
from tests.support.virtual_time import in_virtual_time, open_door


@pytest.fixture
def gateway(rig):
    rig.restart(model_name="simulated", max_hold_seconds=30)
    rig.provider.otherwise = simulated()
    put(rig, "Garden/Pump.md", "The pump draws 40 watts.", date="2025-03-01")
    return rig


def ask(rig, q="What does the pump draw?", **filters):
    return rig.http.post("/ask", json={"q": q, **filters}).raise_for_status().json()


def says(*sentences):
    said = [{"text": text, "sources": ids} for text, *ids in sentences]
    return JSONResponse(completion(json.dumps({"sentences": said})))


def given(call):
    return json.loads(call.request["messages"][-1]["content"])


def test_an_answer_cites_its_source_for_one_request_and_nothing_of_it_is_stored(gateway):
    gateway.provider.script.append(says(("It is thirsty for 40 watts.", "1")))

    found = ask(gateway, "What does the pump draw, zebra?")

    assert found["answer"] == [
        {"text": "It is thirsty for 40 watts.", "sources": [1], "checked": True}
    ]
    [source], [call] = found["sources"], gateway.provider.calls
    assert (source["relative_path"], source["quote"]) == (
        "Garden/Pump.md",
        "The pump draws 40 watts.",
    )
    assert given(call)["sources"] == [
        {"id": "1", "text": 'Pump, 2025-03-01: "The pump draws 40 watts."'}
    ]
    assert (call.request["response_format"]["json_schema"]["name"], found["requests"]) == (
        "Answer",
        1,
    )
    stored = b"".join(f.read_bytes() for f in gateway.settings["gateway_state_dir"].iterdir())
    assert not re.search(b"zebra|thirsty", stored)


@pytest.mark.parametrize(
    ("text", "is_checked"),
    [
        ("It costs 7.50 for 1200 litres.", True),
        ("That was on 04.06.2025, in hall 3.", True),
        ("It costs 50.", False),
        ("It costs 750.", False),
        ("It weighs 0.250 kg.", True),
        ("It weighs 250 kg.", False),
        ("There are 2 of them.", False),
    ],
)
def test_a_figure_is_checked_against_the_cited_sources_and_the_question(text, is_checked):
    texts = {"1": "2025-06-04: 1.200 Liter kosten 7,50 und 0,250 kg.", "2": "It has 2 valves."}
    sentences = [{"text": text, "sources": ["1", "9"]}, {"text": "Made up.", "sources": ["9"]}]
    assert cited(sentences, "In hall 3?", texts) == [
        {"text": text, "sources": [1], "checked": is_checked}
    ]


def test_the_notes_may_not_say_and_with_no_evidence_nothing_is_spent(gateway):
    gateway.provider.script.append(says())
    assert (ask(gateway)["answer"], ask(gateway, "zeppelin")["answer"]) == ([], [])
    assert len(gateway.provider.calls) == 1


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (prose(), "JSON"),
        (says(("It draws water.", "7")), "cites none"),
        (error(402, "Insufficient credits"), "credit"),
        (error(502, "Host is down"), "down"),
        (error(429, "Slow down", retry_after=1), "Slow down"),
    ],
)
def test_without_an_answer_the_sources_come_with_the_reason(gateway, reply, why):
    gateway.provider.otherwise = reply
    found = ask(gateway)
    assert (found["answer"], len(found["sources"]), len(gateway.provider.calls)) == (None, 1, 1)
    assert why in found["reason"]


def test_without_an_answer_the_best_source_comes_first(gateway):
    rows = "".join(f"| Service {n} | {8000 + n} |\n" for n in range(8))
    put(gateway, "Ports.md", f"| Name | Port |\n|---|---|\n{rows}| Langfuse | 3300 |")
    gateway.provider.otherwise = prose()
    best = ask(gateway, "Which port has Langfuse?")["sources"][0]
    assert (best["n"], "3300" in best["quote"]) == (1, True)


def test_a_source_that_no_longer_holds_says_so(gateway, ports):
    gateway.provider.otherwise = prose()
    found = ask(gateway, "Kiwi port")
    [old] = [source for source in found["sources"] if "8010" in source["quote"]]
    assert "no longer true" in old["remarks"][0]
    assert f"    ({old['remarks'][0]})" in answer_lines(found)


def test_an_outdated_fact_is_not_sent_as_the_successor_of_another(gateway, ports):
    gateway.cypher("MATCH ()-[f {uuid: 'Kiwi has port 8030.'}]->() SET f.outdated = true")
    ask(gateway, "Kiwi port")
    [call] = gateway.provider.calls
    assert "Kiwi has port 8030." not in str(given(call))


def test_a_question_about_tasks_is_given_all_of_them_whatever_its_words(gateway):
    put(gateway, "Van.md", "- [ ] Paint the door\n- [x] Sell it\n\n## Chores\n\n- [ ] Wash it")
    for question in ("What is left to do?", "Which chores are open?"):
        quotes = " ".join(s["quote"] for s in ask(gateway, question, task="open")["sources"])
        assert [word in quotes for word in ("Paint", "Wash", "Sell")] == [True, True, False]


def test_bad_answers_to_questions_do_not_stop_the_import(gateway):
    gateway.provider.otherwise = prose()
    for number in range(5):
        ask(gateway, f"pump {number}")
    assert gateway.health()["blocked_by"] is None


def test_it_needs_a_models_name(rig):
    put(rig, "Pump.md", "The pump draws 40 watts.")
    assert "MODEL_NAME" in ask(rig)["reason"]
    assert rig.http.post("/ask", json={"q": " "}).status_code == 422
    assert not rig.http.get("/ask", params={"q": "pump"}).is_success
    assert rig.provider.calls == []


def test_a_provider_with_little_room_is_given_less(gateway):
    for number in range(40):
        put(gateway, f"{number}.md", f"The pump draws {number} watts. " + "It is loud. " * 40)
    gateway.provider.script.append(too_large())
    found = ask(gateway)
    first, second = (len(json.dumps(given(call)["sources"])) for call in gateway.provider.calls)
    assert (first > 9000, second < 6200) == (True, True)
    assert found["answer"]
    assert found["left_out"]["passages"]


def test_nothing_of_a_local_note_or_a_property_is_sent(gateway):
    hidden = note(gateway, "Secret/Kiln.md", "The pump draws 77 watts at the kiln.")
    later = fact(gateway, "The pump draws 77 watts.", hidden, start="2025-05-01", quote="77")
    ours = note(gateway, "Old.md", "The pump draws 12 watts.")
    replaced = {"end": "2025-05-01", "contradicted_by": [later]}
    fact(gateway, "The pump has 12 watts.", ours, quote="The pump draws 12 watts.", **replaced)
    fact(gateway, "The pump draws for Tobias.", ours, outdated=True)
    put(gateway, "Props.md", "pump: marzipan")
    gateway.cypher("MATCH (d:GatewayDocument {title: 'Kiln'}) SET d.is_local = true")
    gateway.cypher("MATCH (c:GatewayChunk {text: 'pump: marzipan'}) SET c.is_properties = true")

    found = ask(gateway)
    only_local = ask(gateway, "kiln")

    [call] = gateway.provider.calls
    assert not re.search("77|kiln|secret|marzipan|tobias", str(given(call)), re.IGNORECASE)
    assert "40 watts" in found["answer"][0]["text"]
    assert {"Secret/Kiln.md", "Props.md"} <= {hit["relative_path"] for hit in found["local"]}
    assert (only_local["answer"], "local" in only_local["reason"]) == (None, True)


def test_a_waiting_question_is_not_sent_once_its_note_is_taken_back(gateway):
    release = threading.Event()

    async def slow(_):
        await asyncio.to_thread(release.wait, 60)

    gateway.provider.script.append(slow)
    with ThreadPoolExecutor() as pool:
        pool.submit(gateway.http.post, "/v1/chat/completions", json=chat())
        wait_until(lambda: gateway.provider.calls)
        asked = pool.submit(ask, gateway)
        wait_until(lambda: gateway._parts[0].provider.queue.waiting)
        remove(gateway, "Garden/Pump.md")
        release.set()
    assert "changed" in asked.result()["reason"]
    assert len(gateway.provider.calls) == 1


def test_the_page_spends_only_on_a_post_of_its_own_and_keeps_the_answer_text(gateway):
    words = "<img src=x> [a](https://evil.example) has 99."
    gateway.provider.script.append(says((words, "1")))
    form = {"q": "pump", "tag": ""}

    foreign = gateway.http.post("/pages/ask", data=form, headers={"sec-fetch-site": "cross-site"})
    target = gateway.http.post("/pages/ask", data=form).headers["location"]
    page, again = gateway.http.get(target), gateway.http.get(target)

    assert (foreign.status_code, len(gateway.provider.calls)) == (403, 1)
    assert f"{words} [1] Unchecked" in text_of(again)
    assert not re.search('<img|href="https://evil', page.text)
    assert "at=The+pump+draws+40+watts.#here" in page.text
    remove(gateway, "Garden/Pump.md")
    assert "40 watts" not in gateway.http.get(target).text


def test_the_page_spends_nothing_for_a_visitor_who_has_not_signed_in(gateway):
    gateway.restart(gateway_token="gateway-test-token")
    reply = gateway.http.post("/pages/ask", data={"q": "pump"}, headers={"authorization": ""})
    assert (reply.headers["location"], gateway.provider.calls) == ("/?q=pump", [])


@in_virtual_time
async def test_a_question_goes_before_the_waiting_calls(tmp_path):
    async with open_door(tmp_path, limit_calls=1) as door:
        waiting = asyncio.gather(*map(door.call, "abc"))
        await asyncio.sleep(1)
        call = Call(ProviderRequest(CHAT, b"", {}).with_fields(chat("?")), None)
        await door.gateway.provider.complete(replace(call, is_question=True))
        await waiting
        assert [sent.request["messages"][-1]["content"] for sent in door.sent][1] == "?"


@in_virtual_time
async def test_for_a_week_after_a_question_the_import_leaves_five_calls_a_day(tmp_path):
    async with open_door(tmp_path, limit_calls_per_day=8) as door:

        async def a_days_import():
            door.gateway.provider.attach(EpisodeCalls("episode", "id"))
            return [await door.call(text) for text in "abcdefghi"]

        door.gateway.pool.note_question()
        await door.restart()
        replies = await a_days_import()
        assert sum(reply.is_success for reply in replies) == 3
        assert "kept for questions" in replies[3].text
        door.gateway.provider.detach()
        assert all([(await door.call(text)).is_success for text in "vwxyz"])
        await asyncio.sleep(7 * DAY)
        assert sum(reply.is_success for reply in await a_days_import()) == 8
