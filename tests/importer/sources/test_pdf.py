import sys
from random import Random

import pytest

from gateway.documents.messages import document_of
from importer.sources import pdf as reader
from shared.markdown import blocks_of, escaped
from tests.importer.desk import note, prose
from tests.support.documents import note_from
from tests.support.pdfs import pdf

KEY = "AIza" + "a_-_" * 8 + "xyz"  # put together here, so that this file holds no credential
LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >> "
NO_MARKDOWN = """\
---
title: kein Kopf
---
# 1 ist keine Überschrift
50 %% Rabatt %% und <!-- mehr --> <b>fett</b>
```dataview
![Bild](a.png) [[A|B]] [^1] [x]: https://example.org
1. Mai ~~alt~~ *a* _b_ ==c== &amp; $a$ C:\\neu\\* ^kennung
> - [ ] {{query x}}"""


@pytest.fixture(autouse=True)
def _with_pdfs(desk):
    desk.configure(extensions=[".md", ".pdf"])


def words_shown(markdown):
    return " ".join(block.text for block in blocks_of(markdown, 10_000)).split()


def test_each_passage_has_its_page(desk):
    desk.write("Größe.PDF", pdf(prose("Ada", 45), "", "Die Größe der Silben-\ntrennung."))
    document = desk.look("Größe.PDF")
    chunks = document_of(note_from(document), [])["chunks"]
    assert (document.title, [chunk["page"] for chunk in chunks]) == ("Größe", [1, 1, 3])
    assert chunks[-1]["text"].endswith("\nDie Größe der Silbentrennung.")


def test_nothing_in_it_is_markdown(desk):
    desk.write("A.pdf", pdf(NO_MARKDOWN))
    document = desk.look("A.pdf")
    assert words_shown(document.prose) == NO_MARKDOWN.split()
    assert (document.title, document.links, document.properties) == ("A", [], "")


def test_any_text_is_shown_as_it_is_once_escaped():
    random = Random(1)
    pieces = [*"\\`*_[]<>^$~&;#=%{}|:+-!().1a\n ", "[[", "]]", "amp", "\n1. ", "\n---\n", " | "]
    for _ in range(2000):
        lines = "".join(random.choices(pieces, k=12)).split("\n")
        text = "\n".join(["Wort", *filter(None, map(str.strip, lines))])
        assert words_shown(escaped(text)) == text.split(), text


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("```\n#privat", "excluded"),
        ("private: true", "excluded"),
        ("#local-only", "local"),
        (KEY, "local"),
    ],
)
def test_marks_and_keys_count_on_any_page(desk, line, verdict):
    desk.write("A.pdf", pdf(prose("Ada"), line))
    assert desk.ask("explain", "A.pdf")["verdict"] == verdict
    assert "xyz" not in desk.cli("preview", "A.pdf", "--json").stdout


def test_one_that_cannot_be_read_is_named_and_harms_nothing(desk):
    desk.write("Gut.md", note("Ada"))
    desk.write("Halb.pdf", whole := pdf(prose("Bo")))
    desk.scan()
    desk.write("Halb.pdf", whole[:40])
    desk.write("Scan.pdf", pdf("", ""))
    desk.write("Geheim.pdf", pdf(prose("Cy"), trailer=LOCK))
    desk.write("Lang.pdf", pdf(*[""] * (reader.MAX_PAGES + 1)))
    with desk.write("Riesig.pdf", b"").open("wb") as file:
        file.truncate(reader.MAX_BYTES + 1)

    scan = desk.scan()

    assert scan["held_back"] == {
        "Scan.pdf": "it has no text, like a scan; run OCR on it",
        "Geheim.pdf": "it is encrypted",
        "Lang.pdf": "it has more than 2,000 pages; split it",
    }
    assert scan["unreadable"] == {
        "Halb.pdf": "is a broken PDF, or none",
        "Riesig.pdf": "is larger than 64 MiB",
    }
    assert desk.states() == [("Gut.md", "queued"), ("Halb.pdf", "queued")]


@pytest.mark.parametrize(
    ("code", "seconds", "cause"),
    [
        ("import os; os._exit(139)", 60, "crashed"),
        ("while True: pass", 0.2, "more than 0.2 seconds"),
    ],
)
def test_a_reader_that_crashes_or_hangs_costs_only_its_file(
    desk, monkeypatch, code, seconds, cause
):
    monkeypatch.setattr(reader, "_CHILD", (sys.executable, "-c", code))
    monkeypatch.setattr(reader, "MAX_SECONDS", seconds)
    desk.write("A.pdf", pdf(cause))
    desk.write("Gut.md", note("Ada"))
    assert cause in desk.scan()["held_back"]["A.pdf"]
    assert desk.states() == [("Gut.md", "queued")]


def test_the_scan_counts_the_files_that_only_lack_their_extension(desk):
    desk.configure(extensions=[".md"], deny_patterns=["Archiv/"])
    for path in ("A.pdf", "B.PDF", "C.canvas", "Archiv/D.pdf", ".trash/E.pdf"):
        desk.write(path, "")
    assert desk.scan()["unread_formats"] == {".pdf": 2, ".canvas": 1}
