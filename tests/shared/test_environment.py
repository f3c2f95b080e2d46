import pytest

from shared.environment import ClientSettings, SetupError

GATEWAY = "http://127.0.0.1:8644"


def test_a_token_is_made_once_and_only_for_its_owner(tmp_path):
    first, second = (ClientSettings().with_token(GATEWAY).token for _ in range(2))

    [file] = (tmp_path / "state-home/graphiti-gateway").iterdir()
    assert first == second == file.read_text().strip()
    assert (len(first), file.stat().st_mode & 0o777) == (32, 0o600)


@pytest.mark.parametrize(
    ("url", "is_sent"),
    [
        (None, True),
        ("http://localhost:8644", True),
        ("http://127.0.0.1:8000", False),
        ("http://127.0.0.2:8644", False),
        ("https://notes.example:8644", False),
    ],
)
def test_a_made_token_is_for_the_address_of_its_gateway_alone(url, is_sent):
    made = ClientSettings().with_token(GATEWAY).token
    assert ClientSettings(gateway_url=url).token == (made if is_sent else None)


@pytest.mark.parametrize(("given", "token"), [("my-own", "my-own"), ("none", None)])
def test_with_gateway_token_set_none_is_made(tmp_path, given, token):
    assert ClientSettings(gateway_token=given).with_token(GATEWAY).token == token
    assert list(tmp_path.iterdir()) == []


def test_an_emptied_token_file_stops_the_start_and_opens_no_door(tmp_path):
    (tmp_path / "token-127.0.0.1-8644").touch()
    with pytest.raises(SetupError, match="Delete it"):
        ClientSettings(gateway_state_dir=tmp_path).with_token(GATEWAY)
