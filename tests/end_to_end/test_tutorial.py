"""Types the tutorial's commands into a shell, and looks for the lines that it shows."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

from simulator.behaviour import Behaviour
from simulator.catalogue import Model
from simulator.stack import SimulatedStack

ROOT = Path(__file__).parents[2]
PATIENCE_SECONDS = 400
# These change something, so they are not tried again while the import catches up.
ONCE = ("make", "install", "mkdir", "echo", "rm", "graphiti-import forget")


def steps_of(page):
    """Each command with the lines that it prints. An `sh` block is one command that prints none."""
    steps = []
    for kind, block in re.findall(r"```(sh|console)\n(.*?)```", (ROOT / page).read_text(), re.S):
        if kind == "sh":
            steps.append((block.strip(), []))
            continue
        for typed in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, *lines = typed.splitlines()
            steps.append((command.partition("  #")[0].strip(), list(filter(None, lines))))
    return steps


def missing(lines, output):
    """An ellipsis stands for any text."""
    patterns = {line: ".*".join(map(re.escape, line.split("…"))) for line in lines}
    return [line for line in lines if not re.search(f"^{patterns[line]}$", output, re.M)]


def wait_for_lines(lines, output):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while absent := missing(lines, printed := output()):
        assert time.monotonic() < deadline, f"{absent} is not in:\n{printed}"
        time.sleep(0.5)


def installed_clone(folder):
    (folder / ".venv").mkdir(parents=True)
    for name in ("Makefile", "env.example", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, folder)
    (folder / ".venv/bin").symlink_to(Path(sys.executable).parent)
    (folder / ".venv/.installed").touch()
    return folder


class Terminal(ExitStack):
    def __init__(self, folder, environment):
        super().__init__()
        self._shell = {"cwd": folder, "env": environment, "stderr": subprocess.STDOUT}
        self._sourced, self._log = "", folder / "output"

    def type(self, command, lines):
        if command.startswith("source"):
            self._sourced = f"{command}\n"
        if command.startswith("make up"):
            self._leave_running(command)
            wait_for_lines(lines, self._log.read_text)
        elif command.startswith(ONCE):
            assert missing(lines, self._run(command)) == []
        else:
            wait_for_lines(lines, lambda: self._run(command))

    def _run(self, command):
        arguments = ["bash", "-ec", self._sourced + command]
        done = subprocess.run(arguments, stdout=subprocess.PIPE, text=True, **self._shell)
        assert done.returncode == 0, done.stdout
        return done.stdout

    def _leave_running(self, command):
        log = self.enter_context(self._log.open("w"))
        process = subprocess.Popen(
            ["bash", "-c", command], stdout=log, process_group=0, **self._shell
        )
        self.enter_context(process)
        self.callback(os.killpg, process.pid, signal.SIGINT)


def test_the_tutorial_prints_what_it_shows(tmp_path, neo4j_uri):
    provider = Behaviour(window_seconds=1, models=[Model(id="vendor/model:free")])
    stack = SimulatedStack(tmp_path / "sim", provider, {"NEO4J_URI": neo4j_uri})
    stack.programs = {"provider": stack.programs["provider"]}
    given = {k: v for k, v in stack.settings.items() if not re.search("MODEL_NAME|TOKEN|_DIR", k)}
    ours = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "MAKE"))}
    here = {
        "openrouter.ai": urlsplit(stack.provider_url).netloc,
        "http://127.0.0.1:8644": stack.gateway_url,
        "/home/me": str(tmp_path),
    }
    environment = ours | given | {"HOME": str(tmp_path)}
    with stack.running(), Terminal(installed_clone(tmp_path / "clone"), environment) as terminal:
        for command, lines in steps_of("docs/tutorial.md"):
            local = [re.sub("|".join(here), lambda found: here[found[0]], line) for line in lines]
            terminal.type(command, local)


def test_the_readme_shows_only_what_the_tutorial_does():
    tutorial, readme = dict(steps_of("docs/tutorial.md")), steps_of("README.md")

    assert len(readme) >= 3
    for command, lines in readme:
        assert set(lines) <= set(tutorial[command])
