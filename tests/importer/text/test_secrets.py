import pytest

from importer.text.secrets import find_secret, masked, redact

# Put together here, so that this file holds nothing that looks like a credential.
SECRETS = [
    "sk-" + "or-v1-" + "3f" * 32,
    "sk-" + "a1" * 24,
    "ghp" + "_" + "a1" * 18,
    "AKIA" + "Q7" * 8,
    "-----BEGIN OPENSSH " + "PRIVATE KEY-----",
]


@pytest.mark.parametrize("secret", SECRETS, ids=range(len(SECRETS)))
def test_a_credential_is_located_without_being_repeated(secret):
    finding = find_secret(f"Zugang:\nKEY={secret}\n")
    assert finding.line == 2
    assert secret[-8:] not in finding.kind + redact(secret) + masked(secret)


BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))
BODY = ["MIIEow" + "Qk7" * 19, "b3Blbn" + "Zx+" * 19, "Tail42=="]


@pytest.mark.parametrize(
    "key",
    [
        "\n".join([BEGIN, *BODY, END]),
        "\n".join([BEGIN, "Proc-Type: 4,ENCRYPTED", "", *BODY, END]),
        "\n> ".join([BEGIN, *BODY, END]),
        "\\n".join([BEGIN, *BODY, END]),
        "\n".join([BEGIN, *BODY]),
    ],
    ids=["plain", "encrypted", "quoted", "in JSON", "cut short"],
)
def test_the_whole_body_of_a_private_key_is_masked_and_nothing_moves(key):
    text = f"Vorher\n{key}\nDanach steht mehr."
    result = masked(text)
    assert result.replace("█", "").split() == ["Vorher", "Danach", "steht", "mehr."]
    assert list(map(len, result.split("\n"))) == list(map(len, text.split("\n")))


@pytest.mark.parametrize(
    "text", ["sk-or-v1-" + "x" * 40, "sk-or-v1-...", "task-" + "a1" * 20, "AKIAIOSFODNN7EXAMPLE"]
)
def test_placeholders_and_ordinary_words_are_no_credentials(text):
    assert find_secret(text) is None
