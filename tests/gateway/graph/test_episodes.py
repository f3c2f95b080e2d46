import pytest

KEY, HASH, VIDEO = "ab12" * 16, "cd34" * 16, "a-B_c1d2E3f"
PATH = "Runbooks/Störung 100%'.md"
OURS = (
    f"import_key={KEY} part=1/2 path=Runbooks/St%C3%B6rung%20100%25%27.md "
    f"content_hash={HASH} youtube_id={VIDEO}"
)


def found(rig, **lookup):
    posted = rig.http.post("/episodes/check", json=lookup).json()
    assert rig.http.get("/episodes/check", params=lookup).json() == posted
    assert posted["count"] == len(posted["episodes"])
    return [episode["name"] for episode in posted["episodes"]]


def test_our_episodes_are_found_by_whole_tokens_only(rig):
    rig.service.store({"name": "it's `ours`", "source_description": OURS, "group_id": "g"})

    for lookup in (
        {"name": "it's `ours`"},
        {"import_key": KEY},
        {"import_key": KEY, "group_id": "g"},
        {"youtube_id": VIDEO},
        {"relative_path": PATH, "content_hash": HASH},
    ):
        assert found(rig, **lookup) == ["it's `ours`"]
    for lookup in (
        {"name": "ours"},
        {"name": "' OR true //"},
        {"import_key": KEY[:-1]},
        {"import_key": HASH},
        {"import_key": KEY, "group_id": "other"},
        {"youtube_id": VIDEO.lower()},
        {"youtube_id": '"* \\'},
        {"relative_path": "Other.md", "content_hash": HASH},
    ):
        assert found(rig, **lookup) == []


def test_other_importers_episodes_are_found_by_a_bare_id(rig):
    rig.service.store({"name": f"obsidian_{KEY}"})
    rig.service.store({"name": "note", "source_description": f"Obsidian (sha256:{HASH})"})
    rig.service.store({"name": "video", "source_description": f"https://youtu.be/{VIDEO}?t=1"})
    rig.service.store({"name": f"longer {VIDEO}x and 0{KEY}"})

    assert found(rig, import_key=KEY) == [f"obsidian_{KEY}"]
    assert found(rig, relative_path=PATH, content_hash=HASH) == ["note"]
    assert found(rig, youtube_id=VIDEO) == ["video"]


@pytest.mark.parametrize("value", [1.5, True, ["a", "b"], None])
def test_an_episode_is_found_whatever_another_service_stored_in_its_other_fields(rig, value):
    odd = dict.fromkeys(("uuid", "source_description", "group_id", "created_at"), value)
    rig.cypher("CREATE (e:Episodic {name: 'Note'}) SET e += $odd", odd=odd)
    rig.cypher("CREATE (:Episodic {name: 'Note', uuid: 'plain'})")

    assert found(rig, name="Note") == ["Note", "Note"]


@pytest.mark.parametrize("lookup", [{}, {"group_id": "g"}, {"relative_path": PATH}, {"name": ""}])
def test_a_check_that_names_nothing_is_refused(rig, lookup):
    assert rig.http.get("/episodes/check", params=lookup).status_code in (400, 422)


def test_episodes_are_counted_in_all_and_by_group(rig):
    for group_id in "aab":
        rig.service.store({"name": "Note", "group_id": group_id})

    counts = [rig.http.get(f"/episodes/count{query}").json() for query in ("", "?group_id=a")]

    assert counts == [{"count": 3}, {"count": 2}]
