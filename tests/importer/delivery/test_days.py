from tests.importer.desk import note


def test_a_service_that_keeps_only_utc_is_given_the_notes_own_day(online, rig, time_zone):
    time_zone("Europe/Berlin")
    online.write("2025-03-01.md", note("Wind"))
    online.run()
    assert [post["reference_time"] for post in rig.service.posts] == ["2025-03-01T00:00:00+00:00"]
