"""The metrics, rules and dashboard, held to each other by a real Prometheus."""

import asyncio
import json
import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import yaml

from gateway.local.processes import free_ports
from tests.support.deployment import ROOT, run, run_importer, write_note
from tests.support.scripted_provider import KEY
from tests.support.threads import wait_until
from tests.support.tools import require_tool

CONFIG = ROOT / "grafana/prometheus/prometheus.yml"
RULES = ROOT / "grafana/prometheus/alerts.yml"
RULE_TESTS = sorted(Path(__file__).parent.glob("*.test.yml"))
ALERTS = yaml.safe_load(RULES.read_text())["groups"][0]["rules"]
DASHBOARD = json.loads((ROOT / "grafana/dashboards/graphiti-gateway.json").read_text())
QUERIES = [
    re.sub(r"\$__\w+", "5m", target["expr"])
    for panel in DASHBOARD["panels"]
    for target in panel.get("targets", [])
]


def manual():
    return (ROOT / "docs/operations.md").read_text()


def import_notes(rig, *options):
    for name in ("Aare", "Inn", "Main"):
        write_note(Path("vault"), f"Rivers/{name}.md")
    run_importer("--vault", "vault", "--url", rig.url, "run", *options)


@contextmanager
def prometheus_scraping(url):
    """Yields a function that tells whether a query has data. Only address and pace are changed."""
    config = yaml.safe_load(CONFIG.read_text())
    config["global"] = {"scrape_interval": "250ms"}
    del config["alerting"]
    config["rule_files"] = [str(RULES)]
    config["scrape_configs"][0]["static_configs"] = [{"targets": [url.removeprefix("http://")]}]
    Path("prometheus.yml").write_text(yaml.safe_dump(config))
    address = f"127.0.0.1:{free_ports(1)[0]}"
    command = [require_tool("prometheus"), "--config.file=prometheus.yml", "--log.level=error"]
    command += ["--storage.tsdb.path=samples", f"--web.listen-address={address}"]

    with httpx.Client(base_url=f"http://{address}", trust_env=False, timeout=30) as client:

        def has_data(query):
            with suppress(httpx.ConnectError):
                reply = client.get("/api/v1/query", params={"query": query})
                assert reply.status_code in (200, 503), f"{query}: {reply.text}"
                samples = reply.json()["data"]["result"] if reply.is_success else []
                return any(sample["value"][1] != "NaN" for sample in samples)
            return False

        with subprocess.Popen(command) as server:
            try:
                yield has_data
            finally:
                server.kill()


def test_prometheus_has_data_for_every_panel_and_alert_during_an_import(rig):
    expressions = " ".join([*QUERIES, *(alert["expr"] for alert in ALERTS)])
    # An `or` could hide a misspelt name, and a quiet alert has no data, so each is asked alone.
    selectors = re.findall(r"\b(?:graphiti_gateway_\w+|up\b)(?:\{.*?\})?", expressions)
    without_data = {*QUERIES, *selectors}
    checked = threading.Event()

    async def slow_episode(body):
        await asyncio.to_thread(checked.wait)
        return await rig.service.work(body)

    def all_have_data():
        without_data.difference_update(list(filter(has_data, without_data)))
        return not without_data

    Path("key").write_text(KEY)
    Path("providers.toml").write_text(
        f'[[provider]]\nname = "first"\nbase_url = "{rig.provider_server.url}/v1"\n'
        'api_key_file = "key"\nmodel = "simulated"\ntokens_per_day = 1_000_000\n'
    )
    rig.restart(limit_calls_per_day=50, providers_file=Path("providers.toml").absolute())
    with prometheus_scraping(rig.url) as has_data, ThreadPoolExecutor() as background:
        import_notes(rig, "--limit", "1")
        wait_until(lambda: has_data("up == 1"))
        rig.service.script.extend([rig.service.work, slow_episode])
        second_run = background.submit(import_notes, rig)
        try:
            wait_until(lambda: len(rig.service.posts) == 3)
            with suppress(AssertionError):  # the last line names the queries
                wait_until(all_have_data)
        finally:
            checked.set()
        second_run.result()

    assert without_data == set()


def test_the_metrics_pass_promtool_and_are_all_in_the_manual(rig):
    import_notes(rig, "--limit", "1")
    metrics = rig.http.get("/metrics").text

    run(require_tool("promtool"), "check", "metrics", input=metrics)
    names = re.findall(r"^# TYPE graphiti_gateway_(\w+)(?<!_created) ", metrics, re.MULTILINE)
    listed = manual().partition("\n- Health:")[2].partition("\n\n")[0]
    assert set(names) == set(re.findall(r"`(\w+)(?:\{.*?\})?`(?!:)", listed))


def test_the_configuration_passes_promtool_with_all_its_rules():
    output = run(require_tool("promtool"), "check", "config", "--lint-fatal", CONFIG)
    assert f"{len(ALERTS)} rules found" in output


def test_alertmanager_sends_every_alert_to_the_one_receiver_also_once_it_is_filled_in():
    shipped = (ROOT / "grafana/alertmanager/alertmanager.yml").read_text()
    filled_in = re.sub(r"^    # ", "    ", shipped, flags=re.MULTILINE)
    assert yaml.safe_load(filled_in)["receivers"][0].keys() > {"name"}
    for text in (shipped, filled_in):
        Path("alertmanager.yml").write_text(text)
        assert "1 receivers" in run(require_tool("amtool"), "check-config", "alertmanager.yml")


def test_alerts_fire_when_they_should_and_only_then():
    assert "SUCCESS" in run(require_tool("promtool"), "test", "rules", *RULE_TESTS)


def test_every_alert_has_a_unit_test():
    tested = re.findall(r'alertname(?:="|: )(\w+)', "".join(map(Path.read_text, RULE_TESTS)))
    assert set(tested) == {alert["alert"] for alert in ALERTS}


def test_every_alert_points_at_its_own_runbook_entry():
    entries = re.findall(r"^### (\w+)$", manual().partition("\n## Runbook\n")[2], re.MULTILINE)
    assert {alert["alert"]: alert["annotations"]["runbook"] for alert in ALERTS} == {
        entry: f"docs/operations.md#{entry.lower()}" for entry in entries
    }


def test_the_dashboard_starts_on_the_provisioned_data_source():
    provisioned = ROOT / "grafana/provisioning/datasources/prometheus.yml"
    [source] = yaml.safe_load(provisioned.read_text())["datasources"]
    [variable] = DASHBOARD["templating"]["list"]

    assert variable["current"]["value"] == source["uid"]
    used = {panel["datasource"]["uid"] for panel in DASHBOARD["panels"] if "targets" in panel}
    assert used == {"${" + variable["name"] + "}"}
