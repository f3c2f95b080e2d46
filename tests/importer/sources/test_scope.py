import pytest

from importer.sources.scope import unwanted_content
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
