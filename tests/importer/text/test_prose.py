import pytest

from importer.text.prose import prose_of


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


def test_a_drawing_keeps_only_the_text_on_its_back():
    body = "==⚠ Switch to EXCALIDRAW VIEW ⚠==\nSkizze\n# Excalidraw Data\n## Text Elements\nA ^x1"
    assert prose_of(body, is_drawing=True) == "Skizze"
