import pytest

from importer.sources.scope import OptOut, unwanted_content
from importer.sources.vault import Vault
from shared.keys import sha256
from tests.importer.desk import note, prose, snippets


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("Runbooks/Wind.MD", None),
        ("Runbooks/Wind.png", "denylist"),
        ("Runbooks/ARCHIVO.md", "denylist"),
        ("runbooks/Wind.md", "not-allowlisted"),
        ("Wind.md", "not-allowlisted"),
    ],
)
def test_denial_ignores_case_and_permission_does_not(desk, path, reason):
    desk.configure(allow_roots=["Runbooks"], deny_patterns=["Archiv"])
    desk.write(path, note("Wind"))
    assert getattr(desk.look(path), "reason", None) == reason


@pytest.mark.parametrize(
    "line",
    [
        *("private: true", "DRAFT: Yes", 'no-graphiti: "true"', "'private' : 'yes' # bitte"),
        *("  - exclude-from-graphiti:true", "private:: true", "{a: 1, draft: true}"),
        *("private:\n  true", "%% private: true %%", "private:\N{NO-BREAK SPACE}true"),
        *("Stand: offen [private:: true]", "draft: `yes`", "private: [true]"),
        *("private: \u2018true\u2019", "private:\n  - true", "private: !!bool true"),
    ],
)
def test_any_line_can_opt_out(line):
    assert unwanted_content(f"{prose('Wind')}\n{line}\n").opted_out


@pytest.mark.parametrize(
    "line",
    [
        *("private: false", "draft: yesterday", "semi-private: true", "Draft: true story"),
        *("Das Feld (private: true) schließt aus.", "Draft:\n- Yes, we ship"),
    ],
)
def test_a_similar_line_does_not_opt_out(line):
    assert unwanted_content(f"{prose('Wind')}\n{line}\n") is None


def test_white_space_does_not_count_towards_min_chars(desk):
    desk.write("A.md", f"\n\n{'x' * 99}  \n")
    assert desk.look("A.md").local.rule == "min_chars"
    desk.write("A.md", "x" * 100)
    assert desk.look("A.md").local is None


@pytest.mark.parametrize("mark", ["#Privat", "#private/arzt", "%% #privat %%", "private: true"])
def test_an_opt_out_names_the_version_that_made_it(desk, mark):
    text = f"{note('Wind')}\n{mark}\n"
    desk.write("a.md", text)
    assert Vault(desk.config).scan().opted_out == {"a.md": OptOut(sha256(text))}
    assert desk.look("a.md").opt_out == OptOut(sha256(text))


def test_exclude_tags_replaces_the_default_tags(desk):
    desk.configure(exclude_tags=["#Büro/intern"])
    for name, tag in enumerate(["privat", "büro", "bu\u0308ro/Intern/2024"]):
        desk.write(f"{name}.md", f"{note('Wind')} #{tag}")
    assert list(Vault(desk.config).scan().found) == ["0.md", "1.md"]


def test_a_scan_counts_the_notes_that_have_no_date(desk):
    desk.write("Wind.md", note("Wind"))
    desk.write("2023-04-17.md", note("Regen"))
    assert Vault(desk.config).scan().undated == 1


@pytest.mark.parametrize(
    "opening",
    [
        *("---\nprivat: true\n---", "---\nPrivat: ja\n---", "---\nprivate: 1\n---", "geheim: yes"),
        *('---\n{"tags": ["a", "private"]}\n---', '{\n  "tags": [\n    "Privat/Arzt"\n  ]\n}'),
        *('---\n{"tags": ["private"],}\n---', ';;;\n"tags": ["private"]\n;;;'),
        *('+++\ntags = ["private"]\n+++', "+++\nprivate = true\n+++"),
        *("---\n  tags:\n    - private\n---", "---\n\ttags: a private\n---"),
        *("---\nmeta:\n  tags: [private]\n---", "---\na: b\n\n    private: true\n---"),
        *("---\ntags:\n  - private", "  ---\n  tags: [privat]\n  ---"),
        *("tags:: a, [[private]]", "- Termin #[[privat]]", "Stand [tags:: private]"),
    ],
)
def test_an_opt_out_counts_however_it_is_written(desk, opening):
    desk.configure(exclude_tags=["private", "privat", "geheim"])
    desk.write("a.md", f"{opening}\n\n{note('Wind')}")
    assert desk.look("a.md").opted_out


@pytest.mark.parametrize(
    "block",
    [
        *('```json\n{\n  "private": true\n}\n```', "~~~\ndraft: true\ntags: [private]\n~~~"),
        *("    private: true", "`private: true`", 'Set `{"a": 1, "private": true}`.'),
        *("> ```\n> private: true\n> ```", "- a\n  ```\n  private = true\n  ```"),
        *("<pre>\nprivate: true\n#private\n</pre>", "Privat: 1", "Tags: private cloud, homelab"),
    ],
)
def test_code_and_mere_words_opt_nothing_out(desk, block):
    desk.write("a.md", f"{note('Wind')}\n{block}\n")
    assert list(Vault(desk.config).scan().found) == ["a.md"]
    desk.write("a.md", f"{note('Wind')}\n{block}\n\nprivate: true\n")
    assert desk.look("a.md").opted_out


@pytest.mark.parametrize(
    ("path", "is_read"),
    [
        *(("Private/a.md", False), ("Journal/PRIVAT/2024/a.md", False), ("90 Privat/a.md", False)),
        *(("_private_/a.md", False), ("Private Equity/a.md", True), ("Private.md", True)),
        *(("logseq/bak/pages/a.md", False), ("Graph/logseq/version-files/base/a.md", False)),
        *((".trash/a.md", False), ("Work/.history/a_2024.md", False), ("Work/.a.md", True)),
    ],
)
def test_private_folders_and_the_copies_of_editors_stay_out(desk, path, is_read):
    desk.write(path, note("Wind"))
    assert (path in Vault(desk.config).scan().found) == is_read


@pytest.mark.parametrize("root", ["Privat", ".notes"])
def test_a_folder_that_allow_roots_names_is_read(desk, root):
    desk.configure(allow_roots=[root])
    desk.write(f"{root}/a.md", note("Wind"))
    desk.write(f"{root}/private/b.md", note("Regen"))
    assert list(Vault(desk.config).scan().found) == [f"{root}/a.md"]


def test_a_recording_in_a_private_folder_stays_out(desk):
    desk.configure(youtube={"downloads": "vault/Talks"})
    for folder in ("Club", "Privat"):
        desk.write(f"Talks/{folder}/A meeting.json", snippets("Wind"))
    assert desk.scan()["allowed"] == 1


@pytest.mark.parametrize(
    ("file", "settings", "left"),
    [
        ("templates.json", '{"folder": "meta/Vorlagen/"}', ["Meta/Vorlagen alt/Tag.md"]),
        ("plugins/templater-obsidian/data.json", '{"templates_folder": "Meta"}', []),
        ("daily-notes.json", '{"template": "Meta/Vorlagen/Tag"}', ["Meta/Vorlagen alt/Tag.md"]),
        ("templates.json", '{"folder": "/"}', ["Meta/Vorlagen/Tag.md", "Meta/Vorlagen alt/Tag.md"]),
    ],
)
def test_the_vaults_own_settings_name_its_templates(desk, file, settings, left):
    desk.write(f".obsidian/{file}", settings)
    desk.write("Meta/Vorlagen/Tag.md", note("Wind"))
    desk.write("Meta/Vorlagen alt/Tag.md", note("Regen"))
    assert list(Vault(desk.config).scan().found) == left


@pytest.mark.parametrize(
    "view", ["![[A.base#Open]]", "![[A.base|wide]]", "![](A%20b.base#Open)", "{{query (todo)}}"]
)
def test_embedded_views_are_no_prose(desk, view):
    desk.write("a.md", "---\ntags: [overview]\n---\n" + f"## Open repairs\n\n{view}\n\n" * 5)
    assert "no prose" in desk.look("a.md").detail


@pytest.mark.parametrize("text", ["- " * 400_000, "a\n" * 440_000], ids=["markers", "lines"])
def test_a_note_that_would_keep_the_parser_busy_is_held_back(desk, text):
    desk.write("a.md", text)
    assert "lines and list markers" in Vault(desk.config).scan().held_back["a.md"]
