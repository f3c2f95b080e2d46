import json

import pytest

from tests.importer.desk import VIDEO, prose, snippets

DOWNLOAD = f"downloads:{VIDEO}"


@pytest.fixture
def put(desk):
    desk.configure(youtube={"downloads": "downloads", "languages": ["de", "en"]})
    return lambda name, content: desk.write(f"../downloads/{name}", content)


def srt(topic):
    return f"1\n00:00:01,000 --> 00:00:02,000\n{prose(topic)}\n"


@pytest.mark.parametrize(
    ("tracks", "info", "chosen"),
    [
        (["de", "en-orig"], {}, "en-orig"),
        (["de", "en"], {"subtitles": {}, "automatic_captions": {"de": [], "en-orig": []}}, "en"),
        (["de", "en"], {"language": "en-US", "subtitles": {"en": []}}, "en"),
        (["de-en", "en"], {}, "en"),
        (["de", "en"], {"language": "en"}, "de"),
        (["de", "en", "en-orig"], {"language": "en", "subtitles": {"de": [], "en": []}}, "de"),
        (["de", "de-DE", "de-orig"], {"subtitles": {"de-DE": []}}, "de-DE"),
        (["de", "en", "fr-orig"], {"language": "fr", "subtitles": {}}, "de"),
        (["it", "fr-orig"], {"language": "fr", "subtitles": {}}, "fr-orig"),
    ],
)
def test_a_machine_translation_gives_way_to_any_other_wanted_track(desk, put, tracks, info, chosen):
    put("Wetter.info.json", json.dumps({"id": VIDEO, **info}))
    for language in tracks:
        put(f"Wetter.{language}.srt", srt(language))
    assert desk.look(DOWNLOAD, "youtube").prose == prose(chosen)


def test_a_broken_file_gives_way_to_another_format_but_not_to_another_language(desk, put):
    put(f"Wetter [{VIDEO}].de.json", '{"segments": ')
    put(f"Wetter [{VIDEO}].en.srt", srt("Rain"))
    assert ".de.json is not valid JSON" in desk.scan()["unreadable"][DOWNLOAD]
    put(f"Wetter [{VIDEO}].de.txt", prose("Regen"))
    assert desk.look(DOWNLOAD, "youtube").prose == prose("Regen")


@pytest.mark.parametrize(
    ("names", "recordings"),
    [
        (["Interview.json", "Interview.srt", "Interview.txt"], ["Interview"]),
        (["a/Memo.wav.srt", "a/Memo.wav.txt", "b/Memo.de.srt"], ["a/Memo", "b/Memo"]),
        (["Memo.m4a", "Memo.txt"], ["Memo"]),
        (["Mo Besprechung.srt", "Di Besprechung.srt"], ["Di Besprechung", "Mo Besprechung"]),
        (["Rat.jan.srt", "Rat.feb.srt"], ["Rat.feb", "Rat.jan"]),
    ],
)
def test_a_recording_without_a_video_id_goes_by_its_name(desk, put, names, recordings):
    for name in names:
        put(name, {"json": snippets, "srt": srt}.get(name.rpartition(".")[2], prose)(name))
    assert desk.scan()["unreadable"] == {}
    found = [(record.relative_path, record.youtube_id) for record in desk.records()]
    assert found == [(f"downloads:{name}", None) for name in recordings]


def test_a_recording_takes_its_title_and_date_from_its_name(desk, put):
    put("Verein/2022-11-03 Sitzung.srt", srt("Wind"))
    recording = desk.look("downloads:Verein/2022-11-03 Sitzung", "youtube")
    assert (recording.title, recording.reference_time[:10]) == ("2022-11-03 Sitzung", "2022-11-03")


@pytest.mark.parametrize("name", ["cookies.txt", "all_cookies.txt", f"Wetter [{VIDEO}].de.scc"])
def test_a_file_that_is_not_read_is_named(desk, put, name):
    put(name, prose("Wind"))
    scan = desk.scan()
    assert (scan["allowed"], len(scan["warnings"])) == (0, 1)
    assert name.removesuffix(".txt") in scan["warnings"][0]
