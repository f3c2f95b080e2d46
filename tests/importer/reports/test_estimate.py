import pytest

from importer.client.gateway import Gateway
from importer.client.replies import Health, Limits, Provider, ProviderQuota
from importer.queue.records import Post
from importer.reports import estimate as estimating
from importer.reports.estimate import DAY_SECONDS, Cost, Work, cost_of
from tests.importer.desk import note, prose

NOON = 100.5 * DAY_SECONDS


def limits(**daily):
    return [ProviderQuota(calls=12, window_seconds=60, **daily)]


def estimate(episodes, each, quotas, now, paused_for=0):
    calls, seconds = (episodes * figure for figure in each)
    cost = Cost(calls, 1_000 * calls, seconds, measured=True)
    return estimating.estimate(episodes, cost, quotas, now, paused_for)


def test_without_a_day_quota_the_window_sets_the_pace():
    assert estimate(6, (20, 1), limits(), NOON, paused_for=30).finish_at == NOON + 30 + 600


def test_a_slow_model_outweighs_the_window():
    assert estimate(6, (1, 500), limits(), NOON).finish_at == NOON + 3000


def test_a_day_quota_moves_the_finish_to_the_day_of_the_last_call():
    forecast = estimate(12, (10, 1), limits(calls_per_day=50, calls_left_today=10), NOON)
    assert forecast.finish_at == 103 * DAY_SECONDS + 10 * 5


def test_a_day_cap_that_is_renewed_after_midnight_shifts_every_later_day():
    spent = limits(calls_per_day=50, calls_left_today=0)
    forecast = estimate(6, (10, 1), spent, NOON, paused_for=DAY_SECONDS)
    assert forecast.finish_at == NOON + 2 * DAY_SECONDS + 10 * 5


def test_an_estimate_says_when_it_rests_on_an_assumption():
    forecast = estimating.estimate(3, cost_of(Work(3, 9_000), [], None), [], NOON)
    assert (forecast.measured, forecast.calls, forecast.finish_at) == (False, 30, None)


def test_quotas_add_up_and_tokens_bind_where_they_are_tighter():
    by_calls = limits(calls_per_day=20, calls_left_today=0)
    by_tokens = limits(calls_per_day=1_000, tokens_per_day=30_000, tokens_left_today=0)
    finish_at = estimate(150, (1, 0), by_calls + by_tokens, NOON).finish_at
    assert finish_at // DAY_SECONDS == 103


def test_a_used_up_quota_of_unknown_size_gives_no_date():
    health = Health(
        ready=True,
        neo4j=True,
        provider_rate_limited=True,
        paused_until="1970-04-12T00:00:00+00:00",
        blocked_by="quota_exhausted",
        limits=Limits(calls=12, window_seconds=60, providers=limits()),
        providers=[Provider(name="default", blocked_by="quota_exhausted")],
    )
    assert estimate(183, (1, 0), estimating.known_quotas(health), NOON).finish_at is None


def test_a_service_whose_calls_do_not_grow_with_the_text_is_recognised():
    posts = [Post(4, 0, 1, 1, chars, batches=False) for chars in (300, 2_000, 900, 5_000)]
    assert round(cost_of(Work(100, 1_200_000), posts, None).calls) == 400


def test_with_no_backlog_the_calls_per_episode_are_those_measured():
    cost = cost_of(Work(0, 0), [Post(3, 0, 1, 6, 20_000, batches=True)], 48_000)
    assert estimating.estimate(0, cost, limits(), NOON).calls_per_episode == 0.5


def test_a_dry_run_gives_requests_tokens_and_days_with_no_gateway_and_no_queue(desk):
    for n in range(90):
        desk.write(f"{n}.md", prose(f"V{n}", 500)[:20_000])
    desk.write("Lokal.md", f"#local-only\n{prose('Lokal', 500)}")

    cost = desk.ask("scan", "--dry-run")["estimate"]

    assert (cost["episodes"], cost["calls"], cost["days"]) == (180, 290, {"50": 6, "1000": 1})
    assert (cost["tokens_in"], cost["tokens_out"]) == pytest.approx((2.09e6, 1.26e6), rel=0.01)
    assert (
        "cost: about 290 requests and 3,350,000 tokens, "
        "which is 6 days at 50, or 1 day at 1,000 requests a day"
    ) in desk.cli("scan", "--dry-run").stdout
    assert desk.ask("scan")["estimate"] == cost


def test_a_dry_run_prices_only_what_is_left_and_by_the_quota_that_it_knows(online, rig):
    rig.restart(limit_calls_per_day=20)
    online.write("A.md", note("A"))
    online.run()
    assert "cost" not in online.cli("scan", "--dry-run").stdout
    online.write("B.md", note("B"))
    cost = online.ask("scan", "--dry-run")["estimate"]
    assert (cost["episodes"], cost["days"]) == (1, {"20": 1})


def test_a_refresh_is_priced_at_once(online):
    online.write("A.md", note("A"))
    before = online.ask("scan")["estimate"]["episodes"]
    online.run()
    online.cli("refresh", "--all")
    assert online.ask("status")["estimate"]["episodes"] == before == 1


def test_the_gateway_is_told_the_tokens_of_the_backlog(online, monkeypatch):
    reports = []
    monkeypatch.setattr(Gateway, "report", lambda _, report: reports.append(report))
    for name in "AB":
        online.write(f"{name}.md", note(name))
    online.scan()
    online.cli("unblock")  # which reports
    cost = online.ask("status")["estimate"]
    assert reports[-1].tokens_in == cost["tokens_in"] > reports[-1].tokens_out > 0
