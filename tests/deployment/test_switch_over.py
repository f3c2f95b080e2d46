"""The importer's steps of docs/switch-over.md, from what two old importers left behind."""

import hashlib
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.support.deployment import ROOT, run_importer, write_note

TOKEN = "the-token"
VAULT = Path("vault")
NOTES = {  # the old status, and whether the episode is really there
    "Landed": ("done", True),
    "Edited since": ("done", True),
    "Lost": ("done", False),
    "Landed behind a 500": ("failed", True),
    "Dropped on a 429": ("failed_permanent", False),
    "Never tried": ("pending", False),
}
VIDEOS = {"landed-0001": ("done", True), "dropped-001": ("failed", False)}


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def leave_old_notes(service):
    with closing(sqlite3.connect("old-obsidian.db")) as old, old:
        old.execute("CREATE TABLE files (relative_path, content_hash, status)")
        for name, (status, landed) in NOTES.items():
            path = f"Notes/{name}.md"
            digest = sha256(write_note(VAULT, path).read_bytes())
            old.execute("INSERT INTO files VALUES (?, ?, ?)", (path, digest, status))
            if landed:
                key = sha256(f"obsidian|{path}|{digest}".encode())
                service.store({"name": name, "source_description": key, "content": name})


def leave_old_videos(service):
    with closing(sqlite3.connect("old-youtube.db")) as old, old:
        columns = "youtube_id, obsidian_path, content_hash, graphiti_status"
        old.execute(f"CREATE TABLE graphiti_import_queue ({columns})")
        for video, (status, landed) in VIDEOS.items():
            note = write_note(VAULT, f"YouTube/{video}.md")
            note.write_text(f"---\nsource: https://youtu.be/{video}\n---\n{note.read_text()}")
            row = (video, f"YouTube/{video}.md", sha256(note.read_bytes()), status)
            old.execute("INSERT INTO graphiti_import_queue VALUES (?, ?, ?, ?)", row)
            if landed:
                service.store({"name": f"YouTube {video}", "content": video})


def documented_commands():
    blocks = "".join((ROOT / "docs/switch-over.md").read_text().split("```")[1::2])
    commands = re.findall(r"^importer (.+)", blocks, re.MULTILINE)
    return [[Path(word).name for word in command.split()] for command in commands]


def test_after_the_switch_over_every_note_and_video_is_in_the_graph_once(rig, monkeypatch):
    rig.restart(gateway_token=TOKEN)
    monkeypatch.setenv("GATEWAY_TOKEN", TOKEN)
    leave_old_notes(rig.service)
    leave_old_videos(rig.service)
    edited = VAULT / "Notes/Edited since.md"  # only the old history ties this one to its episode
    edited.write_text(f"{edited.read_text()}\nAn afterthought.")
    config = {"vault": "vault", "allow_roots": ["Notes"], "youtube": {"notes": "vault/YouTube"}}
    Path("importer.conf").write_text(json.dumps({**config, "graphiti_url": rig.url}))

    for command in [*documented_commands(), ["run"]]:  # the last one is the timer's
        finds_the_lost_note = command == ["adopt", "old-obsidian.db"]
        run_importer("--config", "importer.conf", *command, exit_code=int(finds_the_lost_note))

    texts = [row["text"] for row in rig.cypher("MATCH (e:Episodic) RETURN e.content AS text")]
    copies = {
        name: sum(text == name or f"belongs to {name} alone" in text for text in texts)
        for name in (*NOTES, *VIDEOS)
    }
    assert copies == dict.fromkeys(copies, 1)
    assert len(rig.service.posts) == 5  # the four that were missing, and the edited one
    assert sum("An afterthought." in text for text in texts) == 1
