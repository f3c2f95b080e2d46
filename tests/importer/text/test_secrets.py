import pytest

from importer.text.secrets import find_secret, redact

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
    assert finding.endswith("on line 2")
    assert secret[-8:] not in finding + redact(secret)


@pytest.mark.parametrize(
    "text", ["sk-or-v1-" + "x" * 40, "sk-or-v1-...", "task-" + "a1" * 20, "AKIAIOSFODNN7EXAMPLE"]
)
def test_placeholders_and_ordinary_words_are_no_credentials(text):
    assert find_secret(text) is None
