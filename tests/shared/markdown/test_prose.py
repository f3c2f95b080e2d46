import pytest

from shared.markdown import blocks_of, prose_of, tags_in, without_code, write


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Wind %%geheim%%und Regen", "Wind und Regen"),
        ("Wind\n%%\n```\ngeheim\n%%\nRegen", "Wind\n\nRegen"),
        ("Wind\n%% nie geschlossen\ngeheim", "Wind"),
        ("Wind ![Dach](data:image/png;base64,AAAA+/==)", "Wind Dach"),
        ("Wind\n```compressed-json\nN4KAkARALg\n```", "Wind"),
        ('Wind <img src="data:image/png;base64,AAAA\n  BBBB\nCC==">', 'Wind <img src="">'),
        ("data:image/png;base64,AAAA\nWind\nund Regen", "Wind\nund Regen"),
        ("#\N{NO-BREAK SPACE}Wind", "# Wind"),
    ],
)
def test_what_a_reader_does_not_see_is_removed(body, expected):
    assert prose_of(body) == expected


@pytest.mark.parametrize(
    "body", ["```mermaid\n%% a\n%% b\n```", "`%%` und `%%`", "zu 100%% sicher"]
)
def test_percent_signs_that_open_no_comment_stay(body):
    assert prose_of(body) == body


@pytest.mark.parametrize(
    "code",
    [
        *("1. ```sh\n   ls\n   ```\n", "- ```\n  a %% b\n  ```\n", "> - ~~~\n>   %%\n>   ~~~\n"),
        *("> [!note]\n> ```\n> %% nie geschlossen\n\n", "``a ` b`` "),
    ],
)
def test_a_comment_after_code_is_removed_wherever_the_code_stands(code):
    assert prose_of(f"{code}Wind %%geheim%%und `Regen`") == f"{code}Wind und `Regen`"


@pytest.mark.parametrize(
    "before",
    ["- Befehl:\n  ```bash\n  ls -l```\n- Weiter\n\n", "- Punkt\nweiter\n\n\t- ", "a \\` b "],
    ids=["a fence that ends with its item", "an item after a lazy line", "an escaped backtick"],
)
def test_what_only_looks_like_code_hides_no_comment_and_no_tag(before):
    text = f"{before}Text <!-- geheim --> #privat `x`"
    assert ("geheim" in prose_of(text), tags_in(text)) == (False, ["privat"])


def test_a_drawing_keeps_only_the_text_on_its_back():
    body = "==⚠ Switch to EXCALIDRAW VIEW ⚠==\nSkizze\n# Excalidraw Data\n## Text Elements\nA ^x1"
    assert prose_of(body, is_drawing=True) == "Skizze"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Wind <!-- geheim -->und <!--\n\n```\n<!-- geheim\n-->Regen", "Wind und Regen"),
        ("Wind\n<!-- nie geschlossen\n\ngeheim", "Wind"),
        ("Wind <!-- 5 %% -->und %% <!-- %%Regen", "Wind und Regen"),
        ("- Wind\n\n    <!-- geheim -->", "- Wind"),
        ("Wind\n\n    Regen %%geheim%%", "Wind\n\n    Regen"),
    ],
)
def test_html_comments_are_removed(body, expected):
    assert prose_of(body) == expected


@pytest.mark.parametrize(
    "body", ["```html\n<!-- a -->\n```", "`<!-- a -->`", "So:\n\n    <!-- a -->", "Mit <!-- fängt"]
)
def test_what_only_looks_like_an_html_comment_stays(body):
    assert prose_of(body) == body


@pytest.mark.parametrize(
    "query",
    [
        *(f"```{name}\nnot done\n```" for name in ("dataview", "dataviewjs", "tasks", "base")),
        "> [!todo] Heute\n> ~~~query\n> tag:#dach\n> ~~~",
        "Später\n---\n`$= dv.pages().length`\n\n![[Aufgaben.base]]",
    ],
)
def test_queries_and_their_labels_are_no_prose(query):
    assert prose_of(f"# Aufgaben\n#übersicht\n\n{query}\n\n---\n") == ""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Wind\n```dataview\nLIST\n```", "Wind\n```…\n```"),
        ("```sql\nSELECT 1\n```\n~~~tasks\ndone\n~~~", "```sql\nSELECT 1\n```\n```…\n```"),
        ("- ```query\n  a\n  ```\n- Wind", "- ```…\n  ```\n- Wind"),
        ("> ```query\n> never closed\nWind", "> ```…\n> ```\nWind"),
    ],
)
def test_a_query_leaves_an_empty_block_in_its_place_which_says_nothing(body, expected):
    assert prose_of(body) == expected
    assert "…" not in write(blocks_of(expected))


def test_blanking_code_keeps_every_offset():
    assert without_code("a `b` c\n```\nd\n```\ne") == "a     c\n   \n \n   \ne"
