import pytest

from importer.sources.youtube.ids import id_in_file_name, id_in_value
from tests.importer.desk import VIDEO


@pytest.mark.parametrize(
    "form",
    [
        *("{}", "https://youtu.be/{}?t=9", "https://m.youtube.com/watch?app=desktop&v={}&t=1s"),
        *("youtube.com/shorts/{}", "https://www.youtube-nocookie.com/embed/{}"),
        "[Video](https://www.youtube.com/live/{})",
    ],
)
def test_every_usual_url_gives_the_id(form):
    assert id_in_value(form.format(VIDEO)) == VIDEO


@pytest.mark.parametrize("value", ["youtube.com/embed/videoseries?list=x", f"youtu.be/{VIDEO}x"])
def test_what_only_resembles_an_id_is_none(value):
    assert id_in_value(value) is None


@pytest.mark.parametrize("form", ["{}", "Wetter [{}]", "Wetter-{}", "{}_transcript"])
def test_a_file_name_gives_the_id(form):
    assert id_in_file_name(form.format(VIDEO)) == VIDEO
