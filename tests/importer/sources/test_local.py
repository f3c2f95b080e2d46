import pytest

from importer.queue import notes
from tests.importer.desk import VIDEO, note, prose, snippets

KEY = "sk-" + "or-v1-" + "3f" * 32  # put together here, so that this file holds no credential


def verdict(desk, path):
    said = desk.ask("explain", path)
    return said["verdict"], said["detail"]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("---\nlocal-only: true\n---\n" + note("Ada"), "line 2 sets local-only"),
        ("---\nLocal_Only: 'yes'\nbroken: [\n---\n" + note("Ada"), "line 2 sets Local_Only"),
        ("---\ntags: [a, local-only]\n---\n" + note("Ada"), "it has the tag #local-only"),
        (note("Ada") + "%% #Local-Only/Arbeit %%", "it has the tag #local-only"),
        (f"%% {KEY} %%\n" + note("Ada"), "it holds an API key on line 1"),
        ("Milch kaufen", "it has 12 characters, and min_chars is 100"),
    ],
)
def test_what_makes_a_note_local_is_named(desk, text, why):
    desk.write("A.md", text)
    assert verdict(desk, "A.md") == ("local", why)
    preview = desk.ask("preview", "A.md")
    assert (preview["local"], preview["episodes"], preview["chunk_count"]) == (why, [], 1)


@pytest.mark.parametrize("mark", ["local-only:: false", "`#local-only`", "#local-only-first"])
def test_what_only_looks_like_the_mark_is_none(desk, mark):
    desk.write("A.md", f"{note('Ada')}\n{mark}\n")
    assert verdict(desk, "A.md")[0] == "allowed"


@pytest.mark.parametrize("pattern", ["Arbeit/", "arbeit", "/Arbeit/", "./Arbeit", "Arbeit/**/*.md"])
@pytest.mark.parametrize("roots", [["*"], ["Wissen"]])
def test_a_pattern_counts_inside_and_outside_the_allowed_roots(desk, pattern, roots):
    desk.configure(local_only=[pattern], allow_roots=roots)
    desk.write("Arbeit/A.md", note("Ada"))
    assert verdict(desk, "Arbeit/A.md") == ("local", f"it matches {pattern!r} in local_only")


def test_all_that_leaves_a_note_out_wins_over_a_pattern(desk):
    desk.configure(local_only=["Arbeit/"], allow_roots=[], deny_patterns=["Archiv"])
    desk.write(".obsidian/templates.json", '{"folder": "Arbeit/Vorlagen"}')
    desk.write("Arbeit/Geheim.md", note("Geheim") + "#privat")
    for name in ("A", "A 2", "Archiv/B", ".alt/C", "Vorlagen/D", "Privat/E"):
        desk.write(f"Arbeit/{name}.md", note("Ada"))
    desk.scan()
    assert desk.states() == [("Arbeit/A.md", "done")]


def test_a_copy_does_not_carry_a_local_note_out(desk):
    desk.write("A.md", note("Ada") + "#local-only")
    desk.write("A 2.md", note("Ada") + "Eine Zeile mehr.")
    assert verdict(desk, "A 2.md") == ("excluded", "it is a copy of A.md, which is local")


def test_the_counts_keep_their_meaning_and_nothing_waits_for_a_provider(desk):
    desk.configure(local_only=["Arbeit/", "Tippfehler/"])
    texts = {"A": note("Ada"), "Kurz": "Milch", "Key": note("Bo") + KEY, "Arbeit/C": note("Cy")}
    for name, text in texts.items():
        desk.write(f"{name}.md", text)

    scan = desk.scan()

    assert [scan[name] for name in ("scanned", "allowed", "excluded", "local")] == [5, 1, 4, 3]
    assert scan["reasons"] == {"denylist": 1, "not-allowlisted": 1, "content": 2}
    assert scan["local_rules"] == {"min_chars": 1, "key": 1, "local_only": 1}
    assert list(scan["held_back"]) == ["Key.md"]
    assert scan["warnings"] == ["local_only names 'Tippfehler/', which matches no note or video"]
    assert [path for path, state in desk.states() if state == "queued"] == ["A.md"]
    assert desk.scan()["changes"] == {}


@pytest.mark.parametrize(
    "text",
    [
        f"# Zugang {KEY}\n\nSiehe [[{KEY}]] und #{KEY}, `{KEY}`",
        f"---\ntitle: {KEY}\naliases: [{KEY}]\nauthor: {KEY}\ntoken: {KEY}\n---\n",
        f"{KEY[:20]}%% dazwischen %%{KEY[20:]}",
    ],
    ids=["prose", "front matter", "split by a comment"],
)
def test_a_key_is_masked_in_all_that_the_gateway_is_told(desk, text):
    desk.write("A.md", text)
    desk.scan()
    told = notes.note_of(desk.record("A.md"), (), desk.look("A.md"), desk.config)
    assert told.is_local
    assert "3f3f" not in told.model_dump_json(exclude={"key", "content_hash", "proof"})
    assert "█" in told.title + told.text


def test_a_transcript_follows_the_same_rules_and_keeps_its_seconds(desk):
    desk.configure(youtube={"downloads": "videos"})
    (folder := desk.folder / "videos").mkdir()
    (folder / f"{VIDEO}.json").write_text(snippets(KEY))
    document = desk.look(f"downloads:{VIDEO}", "youtube")
    assert (document.local.rule, "3f3f" in document.prose) == ("key", False)
    assert {document.prose[offset] for offset, _ in document.timeline} == {"█"}

    desk.configure(min_chars=1000)
    (folder / f"{VIDEO}.json").write_text(snippets("Ada"))
    assert desk.look(f"downloads:{VIDEO}", "youtube").local.rule == "min_chars"


@pytest.mark.parametrize(
    ("body", "is_sent"),
    [
        *(("Ansehen!", True), ("%% später %%", True)),
        *((f"#local-only {prose('Bo')}", False), ("%% #local-only %%", False)),
    ],
)
def test_only_a_note_that_asks_to_be_local_keeps_its_video_from_the_provider(desk, body, is_sent):
    desk.configure(youtube={"downloads": "videos", "notes": "vault/YouTube"})
    (folder := desk.folder / "videos").mkdir()
    (folder / f"{VIDEO}.json").write_text(snippets("Ada"))
    desk.write(f"YouTube/Vortrag [{VIDEO}].md", body)
    desk.scan()
    assert ((f"downloads:{VIDEO}", "queued") in desk.states()) is is_sent


def test_a_renamed_local_folder_stops_the_scan_until_its_rule_has_followed(desk):
    desk.configure(local_only=["Projekte/"])
    desk.write("Projekte/A.md", note("Ada"))
    desk.scan()
    desk.move("Projekte", "Kunden")
    desk.write("Kunden/Neu.md", note("Bob"))

    [outage] = desk.scan()["outages"]

    assert "'Projekte/' in local_only matches nothing" in outage
    assert desk.states() == [("Projekte/A.md", "done")]
    desk.configure(local_only=["Kunden/"])
    assert desk.scan()["outages"] == []
    assert desk.states() == [("Kunden/A.md", "done"), ("Kunden/Neu.md", "done")]


def test_a_local_folder_with_the_name_of_a_source_is_guarded_like_any_other(desk):
    desk.configure(local_only=["YouTube"])
    desk.write("YouTube/A.md", note("Ada"))
    warnings = desk.scan()["warnings"]
    desk.move("YouTube", "Videos")

    outages = desk.scan()["outages"]

    assert desk.states() == [("YouTube/A.md", "done")]
    assert "'YouTube' in local_only matches nothing" in outages[0]
    assert warnings == []


def test_the_last_note_may_be_moved_out_of_a_local_folder(desk):
    desk.configure(local_only=["Inbox/"])
    desk.write("Inbox/A.md", note("Ada"))
    desk.scan()
    desk.move("Inbox/A.md", "A.md")
    assert (desk.scan()["outages"], desk.states()) == ([], [("A.md", "queued")])


def test_a_renamed_local_folder_of_video_notes_is_held_too(desk):
    desk.configure(local_only=["Medizin/"], youtube={"notes": "vault/Videos"})
    desk.write("Videos/Medizin/A.md", note("Ada"))
    desk.scan()
    desk.move("Videos/Medizin", "Videos/Gesundheit")
    assert (len(desk.scan()["outages"]), desk.states()) == (1, [("Videos/Medizin/A.md", "done")])


def test_a_folder_that_is_named_like_a_source_can_be_local(desk):
    desk.configure(local_only=["YouTube"])
    desk.write("YouTube/A.md", note("Ada"))
    assert verdict(desk, "YouTube/A.md")[0] == "local"
