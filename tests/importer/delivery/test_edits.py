"""Text that is no longer in a note is never sent, and none is sent twice."""

from starlette.responses import JSONResponse

from importer.client.gateway import Gateway
from tests.importer.desk import long_note, note
from tests.support.scripted_provider import error

SECRET = "Das Passwort ist Zaunkoenig.\n"


def contents(rig):
    rows = rig.cypher("MATCH (e:Episodic) RETURN e.content AS content ORDER BY e.name")
    return [row["content"] for row in rows]


def test_a_note_of_which_nothing_landed_is_sent_as_its_new_version(online, rig):
    online.write("a.md", note("A") + SECRET)
    rig.provider.script.append(error(429, retry_after=5))
    online.run()
    online.write("a.md", note("A"))
    online.run(wait=True)
    assert contents(rig) == [note("A").strip()]
    assert online.look("a.md").import_key in rig.service.posts[-1]["source_description"]
    assert online.ask("status")["changed"] == []
    assert b"Zaunkoenig" not in online.config.queue_path.read_bytes()


def test_a_line_removed_from_a_half_sent_note_stays_at_home(online, rig):
    online.configure(on_change="keep")
    text = long_note("Eins", "Zwei", "Drei")
    online.write("a.md", text + SECRET)
    rig.provider.script.extend([None, error(429, retry_after=5)])
    online.run()
    online.write("a.md", text.replace("Eins misst am Tag 3", "Eins ruht am Tag 3"))
    online.run(wait=True)
    assert sorted(content.count("misst") for content in contents(rig)) == [6, 7, 7, 7]
    assert "Zaunkoenig" not in str(rig.service.posts)
    assert (online.states(), online.ask("status")["changed"]) == ([("a.md", "done")], [])


def test_a_part_that_lands_late_is_replaced_by_its_new_text(online, rig, monkeypatch):
    def land_after_the_look(gateway, note_told, put=Gateway.put_note):
        progress = put(gateway, note_told)
        rig.service.store(rig.service.posts[0])
        return progress

    online.write("a.md", note("A") + SECRET)
    rig.service.script.append(JSONResponse({}, 202))
    online.run()
    online.write("a.md", note("A"))
    monkeypatch.setattr(Gateway, "put_note", land_after_the_look)
    assert online.run().done == 1  # at once: the edit ends the backoff
    assert contents(rig) == [note("A").strip()]


def test_an_error_that_quotes_the_note_is_kept_only_while_the_record_waits(online, rig):
    online.write("a.md", note("A") + SECRET)
    rig.service.script.append(JSONResponse({"detail": SECRET}, 500))
    online.run()
    assert "Zaunkoenig" in online.record("a.md").error_message
    online.write("a.md", note("A"))
    online.run()
    assert online.states() == [("a.md", "done")]
    assert b"Zaunkoenig" not in online.config.queue_path.read_bytes()
