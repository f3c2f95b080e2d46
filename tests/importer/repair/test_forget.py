from tests.importer.desk import long_note, note


def test_forget_says_what_it_costs_and_removes_nothing_unasked(online, rig):
    online.write("a.md", long_note("Eins", "Zwei"))
    online.run()
    result = online.cli("forget", "a.md")
    assert "2 episodes costs 30 to 50 LLM calls" in result.stderr
    assert (result.exit_code, len(rig.episode_names())) == (2, 2)


def test_every_version_goes_and_stays_out_until_it_is_retried(online, rig):
    online.configure(on_change="reconcile")
    for topic in ("Alt", "Neu"):
        online.write("a.md", note(topic))
        online.run()
    assert online.ask("forget", "a.md", "--yes")["episodes"] == 2
    online.run()
    assert rig.cypher("MATCH (n) RETURN n") == []
    online.cli("retry", "a.md")
    online.run()
    assert rig.episode_names() == ["Neu"]


def test_a_deleted_note_that_was_forgotten_is_imported_again_when_it_returns(online, rig):
    online.write("a.md", note("A"))
    online.run()
    online.remove("a.md")
    online.run()
    online.cli("forget", "--deleted", "--yes")
    assert (rig.episode_names(), online.ask("list", "--left-in-graph")) == ([], [])
    online.write("a.md", note("A"))
    online.run()
    assert rig.episode_names() == ["A"]


def test_a_removal_that_fails_stays_listed_and_can_be_repeated(online, rig):
    online.write("a.md", long_note("Eins", "Zwei"))
    online.run()
    rig.restart(graphiti_url=rig.provider_server.url)  # a service that cannot remove
    assert online.cli("forget", "a.md", "--yes").exit_code == 1
    assert online.ask("status")["left_in_graph"] == ["a.md"]
    rig.restart(graphiti_url=rig.service_server.url)
    online.cli("forget", "--deleted", "--yes")
    assert (rig.episode_names(), online.ask("status")["left_in_graph"]) == ([], [])


def test_a_duplicate_of_our_own_episodes_can_be_forgotten_and_imported_afresh(online, rig):
    online.write("a.md", note("A"))
    [body] = online.ask("preview", "a.md")["episodes"]
    for _ in range(2):
        rig.service.store(body)
    online.run()
    assert online.states() == [("a.md", "duplicate")]
    assert online.ask("forget", "a.md", "--yes")["episodes"] == 2
    online.cli("retry", "a.md")
    assert (online.run().done, rig.episode_names()) == (1, ["A"])
