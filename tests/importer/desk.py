"""A vault, its configuration and its queue in a scratch folder."""

import json
import time
from datetime import UTC, datetime
from pathlib import Path

from typer.testing import CliRunner

from importer.cli.app import app
from importer.client.gateway import Gateway
from importer.config import load_config
from importer.delivery.runner import Runner, RunOptions
from importer.errors import ImporterError
from importer.queue.locks import QueueLock
from importer.queue.records import Record
from importer.queue.scanner import Scanner
from importer.queue.store import open_queue, own_queue

DATA = Path(__file__).parent.parent / "data"
SAMPLES = DATA / "samples"
VIDEO = "aB3_dE6-gH9"
OTHER_VIDEO = "Zy8-Xw5_Vu2"


def prose(topic, sentences=4):
    return "\n".join(f"{topic} misst am Tag {n} den Wind auf dem Dach." for n in range(sentences))


def note(topic, sentences=4):
    return f"# {topic}\n\n{prose(topic, sentences)}\n"


def long_note(*topics):
    """With `episode_chars=500`, each topic becomes one part."""
    return "\n".join(f"## {topic}\n\n{prose(topic, 7)}\n" for topic in topics)


def snippets(topic):
    lines = prose(topic).split("\n")
    return json.dumps([{"text": t, "start": n * 9, "duration": 8} for n, t in enumerate(lines)])


def record_of(path="a.md", **fields):
    source = "youtube" if ":" in path else "obsidian"
    return Record(path, source, path, "hash", "hash", size=100, queued_at=0, **fields)


class Killed(BaseException):
    """Nothing in the importer handles this, just as nothing handles `kill -9`."""


def next_second():
    """Waits for it, since an edit is dated to the second. Returns it in ISO format."""
    time.sleep(1.02 - time.time() % 1)  # a file's time lags a little behind the clock
    return datetime.now(UTC).replace(microsecond=0).isoformat()


class ManualClock:
    def __init__(self):
        self.time = 1_800_000_000.0

    def now(self):
        return self.time

    def sleep(self, seconds):
        self.time += seconds


class RigClock:
    """Sleeping moves the gateway's clock too. `on_sleep` lets a test act while a run waits."""

    def __init__(self, rig):
        self.now = rig.clock
        self.slept = []
        self.on_sleep = lambda: None

    def sleep(self, seconds):
        self.slept.append(seconds)
        assert len(self.slept) < 200, "the run waits for ever"
        self.now.advance(seconds)
        self.on_sleep()


class Desk:
    def __init__(self, folder, clock=None):
        self.folder = folder
        self.vault = folder / "vault"
        self.config_file = folder / "config.json"
        self.clock = clock or ManualClock()
        self.settings = {"vault": "vault", "db": "queue.db", "allow_roots": ["*"]}
        self.write("Anhang.png", "so that the vault is never empty")
        self.configure()

    def configure(self, **settings):
        self.settings |= settings
        self.config_file.write_text(json.dumps(self.settings))
        self.config = load_config(self.config_file)

    def write(self, path, content):
        file = self.vault / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def move(self, old, new):
        (self.vault / old).rename(self.vault / new)

    def remove(self, path):
        (self.vault / path).unlink()

    def read_queue(self):
        return open_queue(self.config.queue_path)

    def own_queue(self, lock=None):
        return own_queue(self.config.queue_path, self.clock.now(), lock)

    def scan(self):
        with self.own_queue() as store:
            return Scanner(self.config, store, self.clock).scan().summary()

    def run(self, token="", **options):
        self.said = []
        lock = QueueLock(self.config.queue_path, for_run=True)
        with self.own_queue(lock) as store, self.connect(token) as gateway:
            options, say = RunOptions(**options), self.said.append
            return Runner(self.config, store, lock, gateway, self.clock, options, say).run()

    def connect(self, token=""):
        return Gateway(self.config.graphiti_url, token)

    def cli(self, *arguments):
        """Runs a command in this process. Its error, if any, ends up as `main` would leave it."""
        result = CliRunner().invoke(app, ["--config", str(self.config_file), *map(str, arguments)])
        if isinstance(result.exception, ImporterError):
            result.exit_code = result.exception.exit_code
            result.stderr_bytes += str(result.exception).encode()
        elif not isinstance(result.exception, SystemExit | None):
            raise result.exception
        return result

    def ask(self, *arguments):
        return json.loads(self.cli(*arguments, "--json").stdout)

    def look(self, path, source="obsidian"):
        with self.read_queue() as store:
            return Scanner(self.config, store, self.clock).look(source, path)

    def records(self):
        with self.read_queue() as store:
            return store.records()

    def record(self, path):
        with self.read_queue() as store:
            return store.record_at(path)

    def states(self):
        return [(record.relative_path, record.state) for record in self.records()]
