"""What each page shows."""

import re
import socket
from html import unescape

from gateway.pages import site
from gateway.pages.note import MOST_EMBEDS
from importer.sources.document import Document
from importer.sources.youtube.captions import transcript
from tests.support.documents import payload, put, remove, search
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
        "/pages/note?path=Gone.md": "be left out by a rule or by its own opt-out",
        "/pages/path?from=A&to=B": "No entity is called",
        "/pages/changes": "Nothing has changed since",
        "/pages/review": "No note is behind. Daily notes, videos and notes with a “date”",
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


def test_reversed_dates_can_be_swapped(rig):
    put(rig, "A.md", "The pump hums.", date="2025-03-01")
    page = rig.http.get("/?q=pump&since=2025-12-01&until=2025-01-01")
    assert "The first day, 2025-12-01, is after the last one" in text_of(page)
    assert "The pump hums." in text_of(rig.http.get("/" + link(page, "Swap them")))


def test_reversed_months_of_an_entity_can_be_swapped(rig):
    fact(rig, "The pump hums.", note(rig, "A.md"), ends=["Pump"], start="2025-03-01")
    page = rig.http.get("/pages/entity/Pump?since=2025-12&until=2025-01")
    assert "The first day, 2025-12, is after the last one" in text_of(page)
    assert "The pump hums." in visit(rig, "/pages/entity/Pump" + link(page, "Swap them"))


def test_a_month_stays_in_its_field(rig):
    for page in ("/?q=pump&as_of=2025-03", "/pages/changes?since=2025-03"):
        assert 'type="month" value="2025-03"' in rig.http.get(page).raise_for_status().text


def test_the_folder_field_means_a_whole_folder_or_note(rig):
    for path in ("Projekte/A.md", "Projekte-alt/B.md"):
        put(rig, path, "Pump")
    for typed in ("Projekte", "projekte/", "Projekte/A.md"):
        page = visit(rig, "/", q="pump", path=typed)
        assert ("Projekte/A.md" in page, "B.md" in page) == (True, False)
    assert search(rig, "pump", path="Projekte")["passages_total"] == 2


def test_a_hung_neo4j_is_named_in_time(rig, monkeypatch):
    monkeypatch.setattr(site, "PATIENCE_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        rig.restart(neo4j_uri=f"bolt://127.0.0.1:{silent.getsockname()[1]}")
        assert "Neo4j does not answer" in visit(rig, "/pages/entities")


def test_an_entity_shows_its_other_names_and_another_day_with_the_way_back(rig, service):
    tell_of_a_move(rig, service)

    today = visit(rig, "/pages/entity/Atlas")
    in_march = visit(rig, "/pages/entity/Atlas", as_of="2025-03")

    assert "Also called the big box" in today
    assert BEFORE in in_march and AFTER not in in_march and "on 2025-03-31" in in_march
    then = rig.http.get("/pages/entity/Atlas?as_of=2025-03-01")
    assert link(then, "Back to now") == "/pages/entity/Atlas"


def test_a_long_list_leads_to_all_of_its_entries(rig):
    episode = note(rig, "A.md")
    sentences = {fact(rig, f"Atlas has port {n}.", episode, ends=("Atlas",)) for n in range(55)}

    first = rig.http.get(link(rig.http.get("/pages/entity/Atlas"), "All 55 facts"))
    second = rig.http.get(link(first, "Next"))

    assert set(re.findall(r"Atlas has port \d+\.", first.text + second.text)) == sentences
    assert "51 to 55 of 55" in text_of(second)


def test_a_large_entity_leads_with_its_main_facts_and_opens_by_neighbour_and_month(rig):
    diary = [note(rig, f"Day {n}.md") for n in range(5)]
    fact(
        rig,
        "Evan has a son.",
        *diary,
        ends=("Evan", "His son Benjamin Alexander"),
        start="2023-01-05",
    )
    fact(rig, "Evan worked there.", diary[0], ends=("Evan", "Firm"), end="2023-02-01")
    for n in range(12):
        fact(rig, f"Evan says hello {n}.", diary[4], ends=("Evan",), start="2024-06-01")

    page = rig.http.get("/pages/entity/Evan")

    assert "Evan has a son." in text_of(page) and "2 more notes Day 3Day 4" in text_of(page)
    assert "His son Benjamin Alexander 1 fact" in text_of(page)
    assert "Firm not now" in text_of(page) and page.text.count('<path class="ended"') == 1
    for address in (link(page, "2023-01 "), "/pages/entity/Evan?q=SON"):
        narrowed = text_of(rig.http.get(address))
        assert "Evan has a son." in narrowed and "hello" not in narrowed
    assert "Only its facts with Firm" in visit(rig, "/pages/entity/Evan", neighbour="Firm")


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


def test_a_link_to_a_heading_leads_to_that_heading_or_says_that_it_is_gone(rig):
    put(rig, "House.md", "The cellar is damp.\n\n## Cellar\nIt has a pump.")
    put(rig, "A.md", "See [[House#Cellar|below]] and [[House#Roof|above]].")
    page = rig.http.get("/pages/note?path=A.md")

    assert '<h2 id="here">Cellar</h2>' in rig.http.get(link(page, "below")).text
    assert "The note has no part “Roof” now." in text_of(rig.http.get(link(page, "above")))


def test_an_embed_shows_its_section_one_level_deep_and_only_from_its_own_group(rig):
    put(rig, "Deep.md", "Two levels down.")
    put(rig, "Other.md", "Of another group.", group_id="other")
    put(rig, "House.md", "## Cellar\nIt has a pump. ![[Deep]]\n## Roof\nIt leaks.")
    put(rig, "A.md", "![[House#Cellar]]\n\n![[House#Attic]]\n\n![[Other]] ![[Left out]]")

    assert (
        "House > Cellar Cellar It has a pump. Deep House > Attic The note has no such part. "
        "Other Left out Facts"
    ) in visit(rig, "/pages/note", path="A.md")


def test_the_footnotes_of_an_embedded_section_lead_to_its_note(rig):
    put(rig, "House.md", "## Cellar\nDamp.[^a]\n## Roof\nNew.[^b]\n\n[^a]: In May.\n[^b]: Slate.")
    put(rig, "A.md", "![[House#Cellar]]\n\n![[House#Roof]]")

    page = rig.http.get("/pages/note?path=A.md")

    assert "In May." not in page.text
    for number, words in enumerate(("In May.", "Slate."), 1):
        target, _, anchor = link(page, rf"\[{number}\]").partition("#")
        assert re.search(rf'id="{anchor}"[^>]*><p>{words}', rig.http.get(target).text)


def test_a_note_that_embeds_itself_many_times_stays_small(rig):
    put(rig, "A.md", "The pump hums. " + "![[A]] " * 200)
    assert visit(rig, "/pages/note", path="A.md").count("The pump hums.") == 1 + MOST_EMBEDS


def test_an_ended_sentence_says_what_ended_it_also_where_it_is_embedded(rig, service):
    tell_of_a_move(rig, service)
    put(rig, "Overview.md", "![[Servers]]")

    for path in ("Tech/Servers.md", "Overview.md"):
        page = rig.http.get("/pages/note", params={"path": path})
        assert '<span class="ended">Since January, </span>' in page.text
        assert f"in Falkenstein. Ended by: {AFTER} Move Paragraph 0" in text_of(page)
    assert f'<mark id="here">{MOVED[:-1]}' in rig.http.get(link(page, "Move")).text
    assert 'class="ended"' not in rig.http.get("/pages/note?path=Diary/Move.md").text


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
    put(rig, path, prose, **payload(document, [uuid]))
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
