import re
import unicodedata
from datetime import datetime, timedelta
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.documents import library
from gateway.graph import passages
from tests.support.documents import paths, put, read, remove, search
from tests.support.threads import wait_until

DATA = Path(__file__).parents[2] / "data"
DAY = timedelta(days=1)


def test_words_match_across_inflection_compounds_spellings_and_typos(rig):
    notes = {
        "Die Häuser am Fluss": ["Haus", "Flüsse", "haeuser"],
        "Two batteries were charging": ["battery", "charged"],
        "Die Wasserpumpe im Keller": ["Pumpen", "Wasser", "Kellerpumpe Keller"],
        "Eine Radtour": ["Rad", "Tour"],
        "Der Schlauch für den Garten": ["Gartenschlauch"],
        "Frau Müller, Hauptstraße": ["Mueller", "Muller", "Hauptstrasse"],
        "Herr Schroeder": ["Schröder", unicodedata.normalize("NFD", "Schröder")],
        "Ask the IT desk": ["IT"],
        "Lunch with Will": ["Will"],
        "A barometer": ["barometr", "baromteer"],
        "เครื่องสูบน้ำในสวน": ["สูบน้ำ"],
        "정원의 펌프를 고쳤다": ["펌프"],
        "ذَهَبْتُ إِلَى مَكْتَبَةٍ": ["مكتبة", "مَكْتَبَة", "مكـتبة"],
        "שָׁלוֹם עֲלֵיכֶם": ["שלום"],
    }
    for number, text in enumerate(notes):
        put(rig, f"{number}.md", text)
    for number, queries in enumerate(notes.values()):
        for query in queries:
            assert paths(rig, query)[:1] == [f"{number}.md"], query
    assert paths(rig, "thermometer") == paths(rig, "where is the kettle") == []


def test_unspaced_chinese_and_japanese_are_found_and_marked(rig):
    for file in (DATA / "cjk-search").iterdir():
        put(rig, file.name, file.read_text(encoding="utf-8"))
    for query in ("水泵过滤器", "什么时候清洗过滤器", "过滤器", "泵"):
        assert paths(rig, query) == ["水泵.md"]
    [passage] = search(rig, "レモンの植え替え")["passages"]
    assert [passage["snippet"][a:b] for a, b in passage["marks"]][:2] == ["レモンの", "植え替え"]


def test_a_notes_names_count_and_a_whole_name_puts_it_first(rig):
    put(rig, "Talk.md", "The weekly review, a weekly review of the review. " * 5)
    put(rig, "Plans/Weekly review.md", "Nothing much.", title="Fridays", aliases=["Retro"])
    put(rig, "Long.md", "## Compost\n\n" + "Leaves and twigs.\n\n" * 120)
    for query in ("weekly review", "Weekly review.md", "friday", "retro"):
        assert paths(rig, query)[0] == "Plans/Weekly review.md"
    assert paths(rig, "compost") == ["Long.md"] * 2


def test_no_passage_is_found_for_its_overlap_or_for_resembling_a_word_that_exists(rig):
    put(rig, "A.md", "## Rivers\n\nThe Mosel.\n\n## Towns\n\nA model village.")
    assert [passage["heading"] for passage in search(rig, "Mosel")["passages"]] == ["Rivers"]


def test_a_passage_with_text_comes_before_a_bare_title(rig):
    put(rig, "Rivers.md", "# Rivers\n\n## Mosel\n\nIt is long.")
    assert search(rig, "rivers")["passages"][0]["heading"] == "Mosel"


def test_the_very_string_comes_before_its_pieces(rig):
    notes = {
        "192.168.1.10": "The box has the address 192.168.1.10, and holds all the scanned letters.",
        "192.168.1.1": "The router is 192.168.1.1. It gives 192.168.1.100 for 10 days.",
        "2.4.10": "Upgraded to 2.4.10 on Sunday, after which all the subtitles came back again.",
        "2.10.4": "Upgraded to 2.10.4. Step 2 took 10 minutes, and 4 themes survived.",
        '"party wall agreement"': "The surveyor called it a **party wall**\nagreement, to sign.",
        "dry-run": "My mail set-up: a dry-run first, and then the real sync of the whole folder.",
        "C": "I spent the whole of a long winter learning C.",
        "what is in C++?": "The engine is in C++, since C++ is fast.",
        "c#": "The billing service at work is written in C# and runs on two machines.",
        ".NET": "The billing service at work runs on .NET and on two small machines.",
        "net": "A net, a net! A party wall, a wall party: agreement. Run dry, dry run, dry run.",
    }
    for number, text in enumerate(notes.values()):
        put(rig, f"n{chr(97 + number)}.md", text)
    for number, query in enumerate(notes):
        assert paths(rig, query)[0] == f"n{chr(97 + number)}.md", query


def test_words_that_stand_together_and_a_date_that_is_named_count(rig):
    put(rig, "A.md", "Garden " + "filler " * 30 + "pump", date="2024-05-02")
    put(rig, "B.md", "Garden pump " + "filler " * 31, date="2024-03-02")
    assert paths(rig, "garden pump") == ["B.md", "A.md"]
    assert paths(rig, "pump im Mai 2024") == ["A.md", "B.md"]
    assert paths(rig, "pump in March 2024") == ["B.md", "A.md"]
    assert paths(rig, "what happened on 2 May 2024") == ["A.md"]


def test_yesterday_is_a_date_and_no_word(rig):
    today = datetime.fromtimestamp(rig.clock()).astimezone().date()
    put(rig, "Old.md", "Yesterday I cooked dinner. What happened?", date=f"{today - DAY * 200}")
    assert f"No note is dated {today - DAY}." in search(rig, "dinner yesterday")["warnings"]
    put(rig, "New.md", "Lentil soup.", date=f"{today - DAY}")
    for query in ("what did I cook for dinner yesterday", "what happened yesterday?", "yesterday"):
        assert paths(rig, query)[0] == "New.md"
    assert paths(rig, '"Yesterday"') == ["Old.md"]


def test_a_phrase_that_no_note_holds_is_named(rig):
    put(rig, "A.md", "The party is behind the ==garden== wall.")
    assert 'No passage has the phrase "party wall".' in search(rig, '"party wall"')["warnings"]
    assert "phrase" not in str(search(rig, '"garden wall"')["warnings"])


def test_the_pages_of_passages_fit_together(rig):
    for note in "AB":
        put(rig, f"{note}.md", "\n".join(f"## {n}\n\nA pump." for n in range(12)))
    pages = [search(rig, "pump", limit=5, offset=offset) for offset in range(0, 25, 5)]
    shown = [(p["relative_path"], p["heading"]) for page in pages for p in page["passages"]]
    assert {len(shown), len(set(shown)), *(page["passages_total"] for page in pages)} == {24}


def test_a_filter_alone_lists_the_newest_notes_and_one_that_fits_none_says_so(rig):
    put(rig, "Reisen/Old.md", "## One\nText\n## Two\nText", date="2023-01-01")
    put(rig, "Reisen/New.md", "Text", date="2024-01-01")
    put(rig, "Other.md", "Text")
    for folder in ("reisen", "/Reisen", "Reisen "):
        assert paths(rig, "", path=folder) == ["Reisen/New.md", "Reisen/Old.md"]
    assert "No note passes these filters." in search(rig, "text", tag="none")["warnings"]


def test_a_snippet_shows_no_markup(rig):
    text = (
        "> [!tip] **Oil** the [[Parts|pump]]\n- [ ] see *[this](http://a.b)*\n- `a_b_ * 2`, x_y_z"
    )
    put(rig, "A.md", f"{text}\n\n| k | v |\n|---|---|\n| 1 | 2 |")
    [passage] = search(rig, "pump")["passages"]
    assert passage["snippet"].split("\n") == [
        *("[!tip] Oil the pump", "- [ ] see this", "- a_b_ * 2, x_y_z", "k | v", "1 | 2")
    ]


def test_a_late_row_of_a_long_table_comes_with_its_head(rig):
    rows = "".join(f"| Tree {n} | {n} |\n" for n in range(300))
    put(rig, "Orchard.md", f"| Name | Yield in kg |\n|---|---|\n{rows}| Boskoop | 41 |")
    [passage] = search(rig, "boskoop")["passages"]
    assert passage["snippet"] == "Name | Yield in kg\nBoskoop | 41"


def test_one_note_does_not_fill_the_list(rig, monkeypatch):
    monkeypatch.setattr(passages, "WORD_HITS", 10)
    put(rig, "Big.md", "\n".join(f"## Pump {n}\n\nPump, pump, pump." for n in range(15)))
    assert paths(rig, "pump", limit=5) == ["Big.md"] * 5
    for number in range(4):
        put(rig, f"{number}.md", "A long text that has one pump and many other things in it.")
    assert sorted(paths(rig, "pump", limit=5)) == ["0.md", "1.md", "2.md", "3.md", "Big.md"]


def test_passages_can_be_grouped_by_note_and_read_page_by_page(rig):
    put(rig, "Big.md", "\n".join(f"## Pump {n}\n\nPump, pump, pump." for n in range(7)))
    put(rig, "Small.md", "A long text that has one pump and many other things in it.")
    first, second = (search(rig, "pump", by="note", limit=1, offset=n) for n in (0, 1))
    [big], [small] = first["passages"], second["passages"]
    assert [passage["relative_path"] for passage in [big, *big["more"]]] == ["Big.md"] * 5
    assert (small["relative_path"], small["more"], first["passages_total"]) == ("Small.md", [], 2)


def test_filters_and_the_group_narrow_a_search(rig):
    put(rig, "Work/A.md", "Pump #Project/Garden", date="2024-03-01T23:30:00-05:00")
    put(rig, "Home/B.md", "Pump #projects", date="2024-03-02")
    put(rig, "downloads:C", "Pump", source="youtube", date=None)
    put(rig, "Work/D.md", "Pump #project", group_id="other", date="2024-03-01")

    def found(**filters):
        return sorted(paths(rig, "pump", group_id="notes", **filters))

    assert found() == ["Home/B.md", "Work/A.md", "downloads:C"]
    assert (
        found(path="Work/") == found(tag="#project") == found(until="2024-03-01") == ["Work/A.md"]
    )
    assert found(since="2024-03-02", until="2024-03-02") == ["Home/B.md"]
    assert (found(source="youtube"), found(tag="garden")) == (["downloads:C"], [])


def test_a_bad_parameter_gets_a_400_that_names_it(rig):
    bad = "since=May until=2024-02-30 source=web tag=%23 limit=0 colour=red tag=a&tag=b"
    for parameter in [*bad.split(), "since=2024-02-02&until=2024-02-01"]:
        response = rig.http.get(f"/search?q=pump&{parameter}")
        assert response.status_code == 400
        assert parameter.partition("=")[0] in response.json()["error"]["message"]
    for url in ("/search", "/search?q=%20", "/documents", "/documents?relative_path=a&x=1"):
        assert rig.http.get(url).status_code == 400


def test_passages_alone_are_asked_for_by_the_same_rules(rig):
    def ask(parameter):
        return rig.http.get(f"/documents/search?q=pump&{parameter}")

    assert [ask(bad).status_code for bad in ("limit=0", "since=May", "folder=a")] == [400] * 3


def test_nothing_typed_is_syntax_or_too_much_for_the_index(rig):
    put(rig, "Note.md", "Pump")
    long_words = " ".join(
        f"Donaudampfschifffahrtsgesellschaft{chr(97 + n % 26) * (n // 26 + 1)}" for n in range(50)
    )
    for query in (long_words, "".join(map(chr, range(0x4E00, 0x5200))), "a-" * 1000, "text:* OR"):
        assert paths(rig, query) == []

    @settings(max_examples=40)
    @given(st.text(st.characters(codec="utf-8") | st.sampled_from('"\\~^*:() \u0301'), max_size=20))
    def finds_it_anyway(noise):
        assert paths(rig, f"pump {noise}") == ["Note.md"]

    finds_it_anyway()


def test_a_hit_opens_its_heading_or_its_second(rig):
    put(rig, "Küche/Tea & cake.md", "Intro\n\n## Milk: why?\n\nIt goes last.")
    chunk = {"chunk_key": "k", "chunk_index": 0, "text": "Kettle", "text_hash": "h", "second": 83}
    put(rig, "downloads:x", "", source="youtube", youtube_id="aB3_dE6-gH9", chunks=[chunk])
    assert [search(rig, q)["passages"][0]["url"] for q in ("milk", "kettle")] == [
        "obsidian://open?vault=My%20Vault&file=K%C3%BCche%2FTea%20%26%20cake.md%23Milk%20why%3F",
        "https://www.youtube.com/watch?v=aB3_dE6-gH9&t=83s",
    ]


def test_the_snippet_lies_around_the_match(rig):
    put(rig, "A.md", "Filler words. " * 60 + "Die Wasserpumpen laufen. " + "More filler. " * 30)
    [passage] = search(rig, "Pumpe")["passages"]
    [(start, end)] = passage["marks"]
    assert passage["snippet"][start:end] == "Wasserpumpen"
    assert re.fullmatch(r"…(Filler|words).{100,600}…?", passage["snippet"])


def test_an_empty_group_names_those_that_are_not(rig):
    put(rig, "A.md", "Pump", group_id="old")
    answer = search(rig, "pump", group_id="new")
    assert (answer["passages"], answer["other_groups"]) == ([], ["old"])
    assert "'new' holds no notes, unlike 'old'" in answer["warnings"][-1]
    assert search(rig, "kettle", group_id="old")["other_groups"] == []

    put(rig, "A.md", "Pump", group_id="new")
    rig.post(group_id="old")
    assert "'new' holds no episodes" in search(rig, "pump", group_id="new")["warnings"][-1]


def test_a_path_in_two_groups_is_read_only_with_its_group(rig):
    put(rig, "A.md", "Ours")
    put(rig, "A.md", "Theirs", group_id="other")
    assert "group_id" in read(rig, "A.md")["error"]["message"]
    assert read(rig, "A.md", group_id="other")["text"] == "Theirs"
    remove(rig, "A.md")
    assert read(rig, "A.md", group_id="notes")["error"]["class"] == "not_found"


def test_format_1_gains_its_terms_with_no_import(rig):
    rig.cypher((DATA / "formats/graph-1.cypher").read_text())
    rig.restart()
    wait_until(lambda: rig.cypher("MATCH (d:GatewayDocument {format: 3}) RETURN d.key"))
    assert paths(rig, "kettles")[0] == paths(rig, "tea time")[0] == "Küche/Tea time.md"
    assert read(rig, "Küche/Tea time.md")["text"] == "Boil the kettle.\n\nMilk goes last."


def test_what_format_2_stored_is_found_and_read(rig):
    rig.cypher((DATA / "formats/graph-2.cypher").read_text())
    put(rig, "Milk.md", "Text")
    assert paths(rig, "kettles", tag="drinks", since="2024-03-01") == ["Küche/Tea time.md"]
    note = read(rig, "Küche/Tea time.md")
    assert note["text"] == "# Tea\n\nBoil the kettle.\n\n## Then\n\n[[Milk]] goes in the [[Cup]]."
    assert note["links"] == ["Cup.md", "Milk.md"]


def test_the_end_of_a_very_long_note_gets_its_terms_later(rig, monkeypatch):
    monkeypatch.setattr(library, "TERMS_A_WRITE", 2)
    put(rig, "A.md", "\n".join(f"## {n}\n\nText" for n in range(6)) + " Wasserpumpe")
    wait_until(lambda: paths(rig, "Pumpen") == ["A.md"])
