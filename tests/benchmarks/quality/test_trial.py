from pathlib import Path

from benchmarks.quality.run import targets
from benchmarks.quality.trial import RECORDINGS, run_trial, users_settings
from tests.support.fetch import SMALL_EMBED_MODEL


def test_a_capable_models_recorded_answers_give_a_true_graph(tmp_path, neo4j_uri):
    """In small batches, so that facts meet their rivals both in a batch and in the graph."""
    settings = {"NEO4J_URI": neo4j_uri, "EMBED_BASE_URL": "", "EMBED_MODEL": SMALL_EMBED_MODEL}
    trial = run_trial(tmp_path, "lean", RECORDINGS, settings, live=False, batch_chars=2000)
    assert trial.stale == []
    assert len(trial.duplicates) <= 1, trial.duplicates
    assert [target for target in targets({"lean": trial}) if target.met is False] == []


def test_a_trial_takes_the_users_model_but_not_their_graph(monkeypatch):
    monkeypatch.delenv("PYTHON_DOTENV_DISABLED")
    Path(".env").write_text(
        "MODEL_NAME=mine\nPROVIDER_API_KEY=sk-0123456789\n"
        "NEO4J_URI=bolt://127.0.0.1:1\nGATEWAY_STATE_DIR=state\n"
    )
    live = users_settings(with_model=True)
    assert (live["MODEL_NAME"], live["PROVIDER_API_KEY"]) == ("mine", "sk-0123456789")
    assert not {"NEO4J_URI", "GATEWAY_STATE_DIR"} & live.keys()
    assert "PROVIDER_API_KEY" not in users_settings(with_model=False)
