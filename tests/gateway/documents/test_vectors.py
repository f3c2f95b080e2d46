import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from starlette.responses import JSONResponse

from gateway.documents import vectors
from gateway.documents.embedder import windows
from gateway.failure import Failure, Kind
from gateway.graph import passages
from importer.sources.document import Document
from shared.report import EMBEDDER_DOWN
from tests.support.documents import note_from, paths, put, remove, search
from tests.support.pages import visit
from tests.support.threads import wait_until

DOWN = JSONResponse({"error": {"scope": "global"}}, 503)
REFUSED = JSONResponse({"error": {"scope": "record"}}, 502)


def filled(rig, embedder="first (4)"):
    owed = "MATCH (c:GatewayChunk) WHERE c.embedder <> $embedder RETURN c.chunk_index"
    wait_until(lambda: not rig.cypher(owed, embedder=embedder))


def test_a_passage_is_found_by_the_meaning_of_its_end_and_words_still_come_first(rig, service):
    put(rig, "Long.md", "Some filler words. " * 70 + "We sold the automobile.")
    put(rig, "Other.md", "The hound sleeps.")
    filled(rig)
    assert (paths(rig, "car"), paths(rig, "boat")) == (["Long.md"], [])
    assert search(rig, "car")["ranked_by"] == ["words", "vectors"]
    assert "nearest in meaning" in search(rig, "car")["warnings"][-1]
    put(rig, "Word.md", "A car, a dog and a boat.")
    filled(rig)
    assert paths(rig, "car") == ["Word.md", "Long.md"]
    assert rig.provider.calls == []


def test_of_two_passages_that_are_as_near_in_all_the_one_with_a_near_window_wins(rig, service):
    filler = "filler " * 50
    put(rig, "Blend.md", f"automobile hound {filler} automobile hound {filler}")
    put(rig, "Window.md", f"automobile {filler} {filler} hound")
    filled(rig)
    first, second = search(rig, "car")["passages"]
    assert first["relative_path"] == "Window.md"
    assert first["score"] > 2 * second["score"]


def test_nearer_vectors_of_another_group_hide_nothing(rig, service, monkeypatch):
    monkeypatch.setattr(passages, "NEAREST", 3)
    put(rig, "Theirs.md", "\n".join(f"## {n}\nautomobile" for n in range(9)), group_id="other")
    put(rig, "Ours.md", "An automobile and a hound")
    filled(rig)
    assert paths(rig, "car", group_id="notes") == ["Ours.md"]


def test_only_changed_passages_are_embedded_again(rig, service):
    put(rig, "A.md", "## One\nautomobile\n## Two\nhound")
    filled(rig)
    put(rig, "A.md", "## One\nautomobile\n## Two\nhound", tags=["new"], aliases=["B"])
    put(rig, "A.md", "## New\nvessel\n## One\nautomobile")
    filled(rig)
    assert len(service.texts_with("automobile")) == 1
    assert [paths(rig, q) for q in ("car", "dog", "boat")] == [["A.md"], [], ["A.md"]]


def test_another_model_with_other_dimensions_takes_over(rig, service):
    put(rig, "A.md", "automobile")
    filled(rig)
    service.model, service.padding = "second", 3
    assert paths(rig, "automobile") == ["A.md"]
    filled(rig, "second (7)")
    assert paths(rig, "car") == ["A.md"]


def test_with_the_embedder_down_words_answer_and_a_removed_note_is_never_sent(rig, service):
    service.on_embed = lambda _: DOWN
    put(rig, "Gone.md", "A secret vessel")
    put(rig, "A.md", "automobile")
    answer = search(rig, "automobile")
    assert (len(answer["passages"]), answer["ranked_by"]) == (1, ["words"])
    assert "words alone" in answer["warnings"][0]

    remove(rig, "Gone.md")
    service.on_embed = lambda _: None
    wait_until(lambda: paths(rig, "car") == ["A.md"])
    assert service.texts_with("secret") == []


def test_a_text_that_has_no_vector_holds_up_no_other(rig, service):
    service.on_embed = lambda texts: REFUSED if "poison" in "".join(texts) else None
    put(rig, "A.md", "## 1\npoison\n## 2\nvoid\n## 3\nautomobile")
    filled(rig)
    assert paths(rig, "car") == ["A.md"]
    assert search(rig, "void")["passages"][0]["heading"] == "2"


def test_a_service_without_an_embedder_is_sent_no_note(rig, service):
    service.on_embed = lambda _: JSONResponse({"detail": "Not Found"}, 404)
    put(rig, "A.md", "automobile")
    wait_until(lambda: rig.health()["vectors"]["problem"])
    assert service.embedded == [["probe"]]


def test_an_embedder_that_goes_down_with_nothing_owed_is_shown_until_it_is_back(rig, service):
    put(rig, "A.md", "automobile")
    filled(rig)
    service.on_embed = lambda _: DOWN
    search(rig, "car")
    assert EMBEDDER_DOWN.reason in visit(rig, "/pages/status")

    service.on_embed = lambda _: None
    wait_until(lambda: rig.health()["warnings"] == [])


def test_progress_is_shown(rig, service):
    put(rig, "A.md", "## 1\nautomobile\n## 2\nhound")
    done = {"passages": 2, "embedded": 2, "embedder": "first (4)", "problem": None}
    wait_until(lambda: rig.health()["vectors"] == done)
    assert "search_embedded_passages 2.0" in rig.http.get("/metrics").text


async def test_the_waits_for_an_embedder_that_is_down_double_up_to_a_limit(monkeypatch):
    waits = []

    async def down():
        raise Failure(Kind.NEO4J_UNAVAILABLE, "Down.")

    async def wait(seconds, _):
        waits.append(seconds)
        if len(waits) == 7:
            raise asyncio.CancelledError

    monkeypatch.setattr(vectors, "wait_at_most", wait)
    with pytest.raises(asyncio.CancelledError):
        await vectors.Vectors(
            SimpleNamespace(query=None), SimpleNamespace(ensure=down), None
        ).keep_filled()
    assert waits == [1, 2, 4, 8, 16, 30, 30]


@pytest.mark.parametrize("body", ["Wort " * 300, "水" * 1500, "x" * 1500, "", "a"])
def test_windows_are_short_and_hold_the_whole_passage(body):
    stretches = [window.removeprefix("T: ") for window in windows("T", None, body)]
    assert "".join(stretches).replace(" ", "") == body.replace(" ", "")
    assert max(len(stretch.encode()) for stretch in stretches) < 480


def test_a_local_passage_gets_a_vector_only_on_this_machine_and_nothing_waits_for_it(rig, service):
    put(rig, "Local.md", "automobile", local="it is marked")
    put(rig, "Shared.md", "hound")
    wait_until(lambda: rig.health()["vectors"]["embedded"] == 2)
    assert (paths(rig, "car"), service.texts_with("automobile")) == ([], [])
    assert [p["local"] for p in search(rig, "automobile")["passages"]] == ["it is marked"]

    service.is_local = True
    wait_until(lambda: paths(rig, "car") == ["Local.md"])


def test_a_passage_gets_its_vector_once_it_is_no_longer_local(rig, service):
    put(rig, "A.md", "automobile", local="it is marked")
    filled(rig)
    put(rig, "A.md", "automobile")
    wait_until(lambda: paths(rig, "car") == ["A.md"])


def test_a_note_is_local_only_once_the_filler_has_let_go_of_its_passages(rig, service):
    release = threading.Event()
    service.on_embed = lambda texts: None if texts == ["probe"] or release.wait(30) else DOWN
    text = "\n".join(f"## {n}\nautomobile" for n in range(3 * vectors.PASSAGES_A_REQUEST))
    note = note_from(Document("obsidian", "A.md", "hash", text, 0, {})).model_dump(mode="json")
    rig.http.post("/notes", json=note).raise_for_status()
    wait_until(lambda: service.texts_with("automobile"))

    with ThreadPoolExecutor() as pool:
        answer = pool.submit(rig.http.post, "/notes", json=note | {"is_local": True})
        wait_until(lambda: rig.cypher("MATCH (d:GatewayDocument {is_local: true}) RETURN d.key"))
        assert not answer.done()
        release.set()
        answer.result().raise_for_status()

    filled(rig)
    assert len(service.texts_with("automobile")) == vectors.PASSAGES_A_REQUEST
