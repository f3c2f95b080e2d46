import os

import pytest

from importer.sources.scope import OptOut, unwanted_content
from importer.sources.vault import Vault
from importer.text.keys import sha256
from tests.importer.desk import note, prose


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
    assert unwanted_content(f"{prose('Wind')}\n{line}\n", 100).opted_out


@pytest.mark.parametrize(
    "line",
    [
        *("private: false", "draft: yesterday", "semi-private: true", "Draft: true story"),
        *("Das Feld (private: true) schließt aus.", "Draft:\n- Yes, we ship"),
    ],
)
def test_a_similar_line_does_not_opt_out(line):
    assert unwanted_content(f"{prose('Wind')}\n{line}\n", 100) is None


def test_white_space_does_not_count_towards_min_chars():
    assert unwanted_content(f"\n\n{'x' * 99}  \n", 100).reason == "content"
    assert unwanted_content("x" * 100, 100) is None


@pytest.mark.parametrize("mark", ["#Privat", "#private/arzt", "%% #privat %%", "private: true"])
def test_an_opt_out_names_the_version_that_made_it(desk, mark):
    text = f"{note('Wind')}\n{mark}\n"
    os.utime(desk.write("a.md", text), (0, 86_400))
    assert Vault(desk.config).scan().opted_out == {"a.md": OptOut(sha256(text), 86_400)}
    assert desk.look("a.md").opt_out == OptOut(sha256(text), 86_400)


def test_exclude_tags_replaces_the_default_tags(desk):
    desk.configure(exclude_tags=["#Büro/intern"])
    for name, tag in enumerate(["privat", "büro", "bu\u0308ro/Intern/2024"]):
        desk.write(f"{name}.md", f"{note('Wind')} #{tag}")
    assert list(Vault(desk.config).scan().found) == ["0.md", "1.md"]


def test_a_scan_counts_the_notes_that_have_no_date(desk):
    desk.write("Wind.md", note("Wind"))
    desk.write("2023-04-17.md", note("Regen"))
    assert Vault(desk.config).scan().undated == 1
