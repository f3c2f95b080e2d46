from prometheus_client.parser import text_string_to_metric_families

from tests.support.scripted_provider import error

REPORT = {
    "last_run_at": 1_800_000_000,
    "queue": {"obsidian": {"done": 3, "queued": 2}},
    "scan": {"scanned": 9, "allowed": 5, "reasons": {"denylist": 4}},
}


def scrape(rig):
    return {
        (sample.name.removeprefix("graphiti_gateway_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(rig.http.get("/metrics").text)
        for sample in family.samples
    }


def test_metrics_say_where_the_calls_went(rig):
    rig.provider.script.extend([None, error(429, retry_after=600)])
    rig.post()
    assert scrape(rig)["paused",] == scrape(rig)["blocked", "rate_limited"] == 1
    rig.http.post("/admin/resume", json={})
    rig.post()

    expected = {
        ("provider_calls_total", "ok", "chat"): 2,
        ("provider_calls_total", "rate_limited", "chat"): 1,
        ("replayed_calls_total",): 1,
        ("tokens_total", "prompt"): 14,
        ("episodes_total", "landed"): 1,
        ("episodes_total", "rate_limited"): 1,
        ("episode_duration_seconds_count",): 2,
        ("window_calls",): 3,
        ("paused",): 0,
    }
    assert expected.items() <= scrape(rig).items()


def test_the_importers_last_report_outlasts_a_restart(rig):
    rig.http.post("/importer/report", json=REPORT)
    rig.restart()

    expected = {
        ("importer_records", "obsidian", "queued"): 2,
        ("importer_scan_files", "denylist"): 4,
        ("importer_last_run_timestamp_seconds",): 1_800_000_000,
    }
    assert expected.items() <= scrape(rig).items()


def test_a_report_cannot_make_up_labels(rig):
    made_up = {**REPORT, "queue": {"obsidian": {"A note's title": 1}}}

    assert rig.http.post("/importer/report", json=made_up).status_code == 422
    assert "title" not in rig.http.get("/metrics").text
