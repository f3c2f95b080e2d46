from starlette.responses import JSONResponse

from tests.importer.desk import OTHER_VIDEO, VIDEO, note, snippets
from tests.support.scripted_provider import error


def write_notes(desk, *names):
    for name in names:
        desk.write(f"{name}.md", note(name))


def posted(rig):
    return [body["name"] for body in rig.service.posts]


def test_each_note_lands_once_and_a_second_run_sends_nothing(online, rig):
    write_notes(online, "A", "B")
    first, second = online.run(), online.run()
    assert (first.scanned, first.allowed, first.excluded, first.done) == (3, 2, 1, 2)
    assert (second.outcome, second.done, first.errors) == ("finished", 0, 0)
    assert posted(rig) == rig.episode_names() == ["A", "B"]
    assert 'source="obsidian",state="done"} 2.0' in rig.http.get("/metrics").text


def test_a_pause_ends_the_run_and_costs_no_attempt(online, rig):
    write_notes(online, "A", "B")
    rig.provider.script.append(error(429, retry_after=50))
    stopped = online.run()
    write_notes(online, "C")
    paused = online.run()
    record = online.record("A.md")
    assert (stopped.outcome, stopped.errors, stopped.needs_person) == ("deferred", 0, False)
    assert (record.state, record.phase, record.attempts) == ("retry_wait", "provider_limited", 0)
    assert (paused.outcome, paused.scanned, len(online.records())) == ("deferred", 4, 3)


def test_waiting_follows_the_gateways_retry_after_and_resends_the_same_body(online, rig):
    write_notes(online, "A", "B")
    rig.provider.script.append(error(429, retry_after=10))
    run = online.run(wait=True)
    assert (run.outcome, run.done, posted(rig)) == ("finished", 2, ["A", "A", "B"])
    assert rig.service.posts[0] == rig.service.posts[1]
    assert 8 < sum(online.clock.slept) < 13


def test_waiting_outlasts_a_restart_of_the_gateway(online, rig):
    write_notes(online, "A")
    rig.stop_gateway()
    online.clock.on_sleep = lambda: len(online.clock.slept) == 2 and rig.restart()
    assert online.run(wait=True).done == 1
    assert sum(online.clock.slept) < 1


def test_a_gateway_that_is_down_defers_after_the_scan(desk):
    write_notes(desk, "A")
    run = desk.run()
    assert (run.outcome, run.needs_person) == ("deferred", False)
    assert desk.states() == [("A.md", "queued")]


def test_a_wrong_token_needs_a_person_even_when_waiting(online, rig):
    rig.restart(gateway_token="the-right-token-for-this-test")
    write_notes(online, "A")
    run = online.run(token="a-wrong-token", wait=True)
    assert (run.needs_person, online.record("A.md").attempts) == (True, 0)
    assert "GATEWAY_TOKEN" in run.reason


def test_a_url_that_is_not_the_gateways_gets_no_note(online, rig):
    online.configure(graphiti_url=rig.service_server.url)
    write_notes(online, "A")
    assert (online.run().needs_person, posted(rig)) == (True, [])


def test_a_bad_provider_key_needs_a_person_and_blames_no_record(online, rig):
    write_notes(online, "A")
    rig.provider.otherwise = error(401)
    assert [online.run().needs_person for _ in range(2)] == [True, True]
    assert online.record("A.md").attempts == 0


def test_maintenance_defers_and_keeps_the_state(online, rig):
    write_notes(online, "A")
    rig.service.script.append(JSONResponse({}, 503))
    run, record = online.run(), online.record("A.md")
    assert (run.outcome, run.needs_person) == ("deferred", False)
    assert (record.state, record.phase) == ("queued", "maintenance_deferred")


def test_the_gateways_own_maintenance_shows_on_the_record_that_is_next(online, rig):
    write_notes(online, "A", "B")
    rig.http.post("/admin/maintenance", json={"on": True}).raise_for_status()
    assert (online.run().outcome, posted(rig)) == ("deferred", [])
    assert [(record.state, record.phase) for record in online.records()] == [
        ("queued", "maintenance_deferred"),
        ("queued", None),
    ]


def test_a_failed_record_keeps_its_evidence_and_waits_behind_fresh_work(online, rig):
    write_notes(online, "A")
    rig.service.script.append(JSONResponse({}, 500))
    assert online.run().errors == 1
    record = online.record("A.md")
    assert (record.attempts, record.error_class, record.http_status) == (1, "graphiti_error", 502)
    assert "graphiti_error" in record.reply
    assert online.run().done == 0
    write_notes(online, "B")
    online.clock.sleep(60)
    online.run()
    assert posted(rig) == ["A", "B", "A"]


def test_a_note_that_brings_the_provider_down_cannot_hold_up_the_others(online, rig):
    online.write("A.md", note("Gift"))
    online.write("B.md", note("B", sentences=6))
    write_notes(online, "C")
    rig.provider.otherwise = lambda request: error(500) if "Gift" in str(request) else None
    for _ in range(4):
        online.clock.sleep(3600)
        online.run()
    assert posted(rig) == ["Gift", "Gift", "Gift", "C", "B"]
    assert online.record("A.md").attempts == 1


def test_the_sources_take_turns_even_one_record_per_run(online, rig):
    online.configure(youtube={"downloads": "downloads"})
    write_notes(online, "A", "B", "C")
    for video in (VIDEO, OTHER_VIDEO):
        online.write(f"../downloads/{video}.json", snippets("Wind"))
    outcomes = [online.run(limit=1).outcome for _ in range(5)]
    assert [name[0] for name in posted(rig)] == list("AYBYC")
    assert outcomes == ["stopped"] * 4 + ["finished"]


def test_max_time_lets_the_running_episode_finish(online, rig):
    write_notes(online, "A", "B")
    rig.provider.script.append(lambda _: rig.clock.advance(100))
    assert online.run(max_seconds=90).outcome == "stopped"
    assert online.states() == [("A.md", "done"), ("B.md", "queued")]


def test_ids_skip_the_scan_and_force_overrides_backoff_and_block(online, rig):
    write_notes(online, "A", "B")
    rig.service.script.append(JSONResponse({}, 500))
    online.run(limit=1)
    assert online.run(ids={1}).done == 0
    assert online.said == ["not taken: A.md is retry_wait"]
    online.cli("block", "Umzug")
    blocked, forced = online.run(), online.run(ids={1}, force=True)
    assert (blocked.outcome, blocked.scanned, forced.scanned, forced.done) == ("blocked", 0, 0, 1)
    assert (online.run(ids={1}, force=True).done, posted(rig)) == (0, ["A", "A"])
    online.cli("unblock")
    assert online.run().done == 1


def test_force_does_not_override_a_pause(online, rig):
    write_notes(online, "A")
    rig.provider.script.append(error(429, retry_after=50))
    online.run()
    assert (online.run(ids={1}, force=True).outcome, posted(rig)) == ("deferred", ["A"])


def test_edits_renames_and_opt_outs_during_a_run_are_honoured(online, rig):
    write_notes(online, "A", "B", "C", "D", "E")

    def meddle(_):
        online.write("B.md", note("Neu"))
        online.write("C.md", note("C") + "private: true")
        online.move("D.md", "Z.md")
        online.write("E.md", note("Böe").encode("latin-1"))

    rig.provider.script.append(meddle)
    run = online.run(wait=True)
    assert (posted(rig), run.errors) == (["A", "Neu", "D"], 1)
    assert [state for _, state in online.states()] == ["done", "done", "deleted", "done", "queued"]
