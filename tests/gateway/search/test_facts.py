import pytest

from gateway.graph import fact_search
from tests.support.documents import paths, put, search
from tests.support.knowledge import delete_note, entity, episode, fact, note
from tests.support.threads import stop, wait_until


def facts(rig, q, **parameters):
    answer = search(rig, q, **parameters)
    assert answer["errors"] == {}
    return [shown["fact"] for shown in answer["facts"]]


def embedded(rig, service, sentence, *episodes, **more):
    return fact(rig, sentence, *episodes, fact_embedding=service.vector(sentence), **more)


def test_facts_are_found_by_the_same_words_as_passages_with_the_service_down(rig):
    stop(rig.service_server)
    asked = {
        "Die Häuser am Fluss": ["Haus", "Flüsse", "haeuser"],
        "Two batteries were charging": ["battery", "charged"],
        "Die Wasserpumpe im Keller": ["Pumpen", "Wasser"],
        "Eine Radtour": ["Rad"],
        "Der Schlauch für den Garten": ["Gartenschlauch"],
        "Frau Müller, Hauptstraße": ["Mueller", "Hauptstrasse"],
        "Herr Schroeder": ["Schröder"],
        "A barometer": ["barometr", "baromteer"],
        "The box has 192.168.1.10": ["192.168.1.10"],
        "清洗水泵过滤器": ["过滤器"],
        "เครื่องสูบน้ำในสวน": ["สูบน้ำ"],
        "정원의 펌프를 고쳤다": ["펌프"],
        "ذَهَبْتُ إِلَى مَكْتَبَةٍ": ["مكتبة"],
    }
    for sentence in asked:
        fact(rig, sentence)
    for sentence, queries in asked.items():
        for query in queries:
            assert facts(rig, query) == [sentence], query


def test_symbols_tell_facts_apart(rig):
    sentences = [fact(rig, f"It is written in {name} now") for name in ("C", "C++", "C#")]
    assert [facts(rig, name)[0] for name in ("C", "C++", "C#")] == sentences


def test_nothing_typed_is_syntax_or_too_much_for_the_index(rig):
    fact(rig, "Pump")
    long_words = " ".join(f"Donaudampfschifffahrtsgesellschaft{chr(97 + n) * 9}" for n in range(26))
    chinese = "".join(map(chr, range(0x4E00, 0x5200)))
    for query in (long_words, chinese, "a-" * 1000, "fact:* OR", '/.*/ "\\', "AND NOT", "™ ½ ㈱"):
        assert facts(rig, query) == []


@pytest.mark.parametrize("likeness", [0, 1])
def test_a_fact_is_found_by_its_meaning_in_any_model_and_nothing_pads(rig, service, likeness):
    service.likeness = likeness
    for sentence in ("We sold the automobile", "The hound sleeps", "The point is moot"):
        embedded(rig, service, sentence)
    wait_until(lambda: facts(rig, "car") == ["We sold the automobile"])
    assert facts(rig, "boat") == facts(rig, "the boiling point of mercury") == []
    assert service.texts_with("mercury") == ["the boiling point of mercury"]


def test_filters_apply_before_any_limit(rig, service, monkeypatch):
    monkeypatch.setattr(fact_search, "WORD_HITS", 2)
    monkeypatch.setattr(fact_search, "NEAREST", 2)
    work, home, gone = (note(rig, f"{folder}/A.md") for folder in ("Work", "Home", "Gone"))
    theirs = episode(rig, group_id="other")
    for number in range(6):
        embedded(rig, service, f"automobile {number}", work, end="2020-01-01")
        embedded(rig, service, f"automobile g{number}", gone)
        embedded(rig, service, f"automobile t{number}", theirs, group_id="other")
    ours = embedded(rig, service, "An automobile is parked there, beside a hound", home)
    delete_note(rig, "Gone/A.md")
    wait_until(lambda: facts(rig, "car"))
    for query in ("automobile", "car"):
        assert facts(rig, query, limit=1, path="Home/") == [ours]
        assert facts(rig, query, limit=1, group_id="notes", as_of="2024-01-01") == [ours]


@pytest.mark.parametrize("records_what_ended_it", [True, False])
def test_what_holds_now_comes_before_what_it_ended_whatever_its_words(rig, records_what_ended_it):
    homes = [f"Nora lives in town {number}" for number in range(14)] + ["She moved to Aarhus"]
    for year, (home, following) in enumerate(zip(homes, [*homes[1:], None], strict=True), 2000):
        ended = following and {"end": f"{year + 1}-01-01", "expired_at": "2025-01-01"}
        if following and records_what_ended_it:
            ended["contradicted_by"] = [following]
        fact(rig, home, ends=("Nora", f"Town {year}"), start=f"{year}-01-01", **ended or {})
    assert facts(rig, "where does Nora live", limit=5)[0] == "She moved to Aarhus"
    assert facts(rig, "where does Nora live", as_of="2003-05-05") == ["Nora lives in town 3"]


def test_a_fitting_fact_that_has_ended_is_not_crowded_out_by_others_that_hold(rig):
    for number in range(5):
        fact(rig, f"Nora likes tea {number}", ends=("Nora",))
    fact(rig, "Nora chaired the club", ends=("Nora",), end="2020-01-01")
    assert "Nora chaired the club" in facts(rig, "when did Nora chair the club", limit=2)


def test_a_name_leads_to_its_entity_its_facts_and_its_other_spellings(rig):
    entity(rig, "PostgreSQL", "Elephant DB")
    fact(rig, "PostgreSQL runs on Atlas", ends=("PostgreSQL", "Atlas"))
    put(rig, "A.md", "We tuned PostgreSQL.")
    answer = search(rig, "elephant db")
    assert [found["name"] for found in answer["entities"]] == ["PostgreSQL"]
    assert [found["fact"] for found in answer["facts"]] == ["PostgreSQL runs on Atlas"]
    assert paths(rig, "elephant db") == ["A.md"]


def test_a_question_about_someones_brother_takes_one_step(rig):
    brother = fact(rig, "Tom is the brother of Nora", ends=("Tom", "Nora"))
    bakery = fact(rig, "Tom opened a bakery", ends=("Tom",))
    fact(rig, "Nora lives in Graz", ends=("Nora", "Graz"))
    fact(rig, "Graz has a clock tower", ends=("Graz",))
    assert facts(rig, "what did Nora's brother do")[:2] == [brother, bakery]
    assert "Graz has a clock tower" not in facts(rig, "where does Nora live")


def test_a_fact_leads_to_the_passage_that_says_it(rig):
    said = note(rig, "A.md", "## One\n\nRain.\n\n## Two\n\nShe took it over in May.")
    fact(rig, "Nora chairs the club", said, quote="She took it over in May.")
    assert [p["heading"] for p in search(rig, "who chairs the club")["passages"]] == ["Two"]


def test_the_pages_of_facts_fit_together(rig, monkeypatch):
    monkeypatch.setattr(fact_search, "WORD_HITS", 6)
    for number in range(12):
        fact(rig, f"Pump {'x' * (12 - number)}")
    pages = [search(rig, "pump", limit=2, offset=offset) for offset in range(0, 8, 2)]
    assert [f["fact"] for page in pages for f in page["facts"]] == facts(rig, "pump", limit=50)
    assert {page["total"] for page in pages} == {6}


def test_a_word_that_no_note_holds_gets_a_warning_although_a_fact_is_near_it(rig, service):
    for number in range(12):
        said = note(rig, f"{number}.md", "We sold the automobile")
    embedded(rig, service, "We sold the automobile", said, quote="We sold the automobile")
    wait_until(lambda: facts(rig, "car") and not search(rig, "sold")["warnings"])
    answer = search(rig, "car")
    assert answer["warnings"] == ["No passage has these words. These are the nearest in meaning."]
    assert answer["passages_total"] == 10
