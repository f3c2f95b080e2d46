"""What each page shows."""

import re
import socket
from html import unescape

from gateway.pages import site
from importer.documents.document import Document
from importer.documents.passages import payload
from importer.sources.youtube.captions import transcript
from tests.support.documents import put, remove, search
from tests.support.knowledge import entity, episode, fact, note
from tests.support.pages import AFTER, BEFORE, MOVED, tell_of_a_move, text_of, visit


def link(page, label):
    return unescape(re.search(rf'href="([^"]*)"[^>]*>{label}', page.text)[1])


def test_each_empty_page_has_its_own_title_and_says_what_is_missing(rig, service):
    expected = {
        "/": "No facts yet.",
        "/?q=pump": "Nothing found.",
        "/pages/entities": "No entities yet.",
        "/pages/entity/gone": "No such entity",
        "/pages/note?path=Gone.md": "Gone.md has been renamed or deleted",
        "/pages/path?from=A&to=B": "No entity is called",
        "/pages/changes": "Nothing has changed since",
        "/pages/status": "No import yet.",
    }
    pages = {path: rig.http.get(path) for path in expected}

    assert [path for path, page in pages.items() if expected[path] not in text_of(page)] == []
    assert len({re.search("<title>(.*)</title>", p.text)[1] for p in pages.values()}) == len(pages)
    for page in pages.values():
        assert page.headers["content-security-policy"].startswith("default-src 'none'")


def test_a_bad_filter_is_named_and_the_form_stays(rig):
    page = rig.http.get("/?q=pump&since=May")
    assert (page.status_code, 'value="pump"' in page.text) == (400, True)
    assert "since: must be a date" in text_of(page)


def test_a_hung_neo4j_is_named_in_time(rig, monkeypatch):
    monkeypatch.setattr(site, "PATIENCE_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        rig.restart(neo4j_uri=f"bolt://127.0.0.1:{silent.getsockname()[1]}")
        assert "Neo4j does not answer" in visit(rig, "/pages/entities")


def test_an_entity_shows_its_other_names_a_correction_and_another_day(rig, service):
    tell_of_a_move(rig, service)

    today = visit(rig, "/pages/entity/Atlas")
    in_march = visit(rig, "/pages/entity/Atlas", as_of="2025-03-01")

    assert "Also called the big box" in today
    assert f'wrong = ["{AFTER}"]' in today and 'same = [["Atlas", ' in today
    assert BEFORE in in_march and AFTER not in in_march


def test_a_long_list_leads_to_all_of_its_entries(rig):
    episode = note(rig, "A.md")
    sentences = {fact(rig, f"Atlas has port {n}.", episode, ends=("Atlas",)) for n in range(55)}

    first = rig.http.get(link(rig.http.get("/pages/entity/Atlas"), "All 55 facts"))
    second = rig.http.get(link(first, "Next"))

    assert set(re.findall(r"Atlas has port \d+\.", first.text + second.text)) == sentences
    assert "51 to 55 of 55" in text_of(second)


def test_a_filters_list_counts_all_notes_and_leads_to_the_last(rig):
    put(rig, "Days/0.md", "Text")
    rig.cypher("""
        MATCH (d:GatewayDocument)-[:HAS_CHUNK]->(c) UNWIND range(1, 1100) AS n
        CREATE (copy:GatewayDocument)-[:HAS_CHUNK]->(:GatewayChunk {text: c.text, chunk_index: 0})
        SET copy = d {.*, key: toString(n), relative_path: 'Days/' + n + '.md'}
    """)
    assert "All 1,101 notes" in visit(rig, "/", path="Days")
    last = rig.http.get(link(rig.http.get("/?path=Days&show=passages&offset=1050"), "Next"))
    assert "1,101 to 1,101 of 1,101" in text_of(last) and "Next" not in text_of(last)


def test_an_offset_beyond_any_list_is_refused_and_one_beyond_this_list_is_not(rig):
    fact(rig, "The pump is quiet.", note(rig, "H.md", "The pump is quiet."))
    for page in ("/pages/note?path=H.md", "/?q=pump&show=facts"):
        answers = [rig.http.get(f"{page}&offset={offset}") for offset in (10**9, 10**9 + 1)]
        assert [answer.status_code for answer in answers] == [200, 400]


def test_a_search_as_of_another_day_leaves_out_todays_summary(rig):
    entity(rig, "Atlas", summary="It has 64 GB now.")
    assert "64 GB" in visit(rig, "/", q="Atlas")
    assert "64 GB" not in visit(rig, "/", q="Atlas", as_of="2020-01-01")


def test_a_note_leads_to_its_links_and_backlinks(rig, service):
    tell_of_a_move(rig, service)

    diary = rig.http.get("/pages/note?path=Diary/Move.md")
    servers = rig.http.get(link(diary, "Servers"))

    assert AFTER in text_of(diary)
    assert "Backlinks 1 Move" in text_of(servers)


def test_a_much_linked_note_shows_all_its_backlinks(rig):
    for number in range(10):
        put(rig, f"Day {number}.md", "See [[Day 0]].")
    assert "Day 8 1 more Day 9" in visit(rig, "/pages/note", path="Day 0.md")


def test_a_quote_that_the_note_has_lost_is_said_to_be_gone(rig):
    put(rig, "A.md", "The pump is quiet.")
    page = visit(rig, "/pages/note", path="A.md", at="A valve rattles at night.")
    assert "does not have these words now" in page


def test_a_video_is_cited_by_its_title_and_opens_at_the_second_of_its_sentence(rig):
    lines = [f"Caption {n} is about the weather of the day." for n in range(90)]
    lines[50] = said = "Restic encrypts every snapshot."
    cues = (
        f"00:{n // 10:02}:{n % 10 * 6:02}.000 --> 00:10:00.000\n{s}" for n, s in enumerate(lines)
    )
    prose, timeline = transcript("WEBVTT\n\n" + "\n\n".join(cues))
    path, video = "downloads:abcdefghijk", "abcdefghijk"
    document = Document("youtube", path, "hash", prose, 0, {"title": "Backups"}, video, timeline)
    uuid = episode(rig, path)
    put(rig, path, prose, **payload(document, [uuid], ""), source="youtube")
    fact(rig, "Restic encrypts.", uuid, ends=("Restic",), quote=said)
    watch = f"https://www.youtube.com/watch?v={video}&t=300s"

    found = search(rig, "Restic")
    page = rig.http.get(link(rig.http.get("/pages/entity/Restic"), "Backups"))

    assert [found["passages"][0]["url"], found["facts"][0]["notes"][0]["url"]] == [watch, watch]
    assert link(page, "Watch from 5:00") == watch
    assert link(page, "8:30").endswith("t=510s") and "8:30 Caption 85 is" in text_of(page)


def test_a_folder_or_a_tag_alone_lists_its_notes_without_markdown(rig):
    put(rig, "Reisen/Rhein.md", "The **Mosel** ends in [[Koblenz]]. #reise")
    for filters in ({"path": "/reisen "}, {"tag": "reise"}):
        assert "The Mosel ends in Koblenz." in visit(rig, "/", **filters)
    assert "No note passes these filters." in visit(rig, "/", q="Mosel", path="Technik")


def test_a_path_is_a_chain_of_quoted_facts(rig, service):
    tell_of_a_move(rig, service)
    fact(rig, "The cellar has a pump.", note(rig, "B.md"), ends=("Cellar", "Pump"))

    page = visit(rig, "/pages/path", **{"from": "the big box", "to": "pump"})

    assert re.search(f"2 steps Atlas {AFTER}.*{MOVED}.* Cellar The cellar has a pump.* Pump$", page)


def test_changes_are_listed_by_day_and_go_with_their_note(rig, service):
    tell_of_a_move(rig, service)
    assert re.search(rf"2025-01-01 .*{AFTER}", visit(rig, "/pages/changes", since="2024-01-01"))
    remove(rig, "Diary/Move.md")
    assert AFTER not in visit(rig, "/pages/changes", since="2024-01-01")
