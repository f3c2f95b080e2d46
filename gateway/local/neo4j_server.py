"""`graphiti-gateway neo4j`: real Neo4j Community in the foreground, on loopback.

It is GPL, so it is never shipped with us: its jars are fetched from Maven Central, once.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import NoReturn

from filelock import FileLock
from neo4j import Driver, GraphDatabase
from neo4j.exceptions import DriverError, Neo4jError
from rich.console import Console

from gateway.common.redaction import excerpt, without_secrets
from gateway.local.processes import LOOPBACK, require_free
from gateway.settings import Neo4jSettings, SetupError, load
from shared.folders import FOLDERS

VERSION = "5.26.30"
HOW_TO_INSTALL = (
    "Install Java 17 or 21 and Maven (`sudo apt-get install maven`, or `brew install maven`), "
    "or set NEO4J_URI to a Neo4j 5.26 that you run yourself."
)
_COPY_DEPENDENCIES = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
_POM = f"""\
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>local</groupId>
  <artifactId>neo4j-jars</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId>
      <artifactId>neo4j</artifactId>
      <version>{VERSION}</version>
    </dependency>
  </dependencies>
</project>
"""

OLDEST_JAVA = 17
# In the data folder: all that Neo4j keeps of its users and their passwords.
LOGINS = ("dbms", "databases/system", "transactions/system")
_OPEN_TO_ALL = (
    "NEO4J_PASSWORD is not set, so every program on this machine can read and change the graph. "
    "Web pages cannot: without a password, WebSockets are refused, also those of Neo4j Browser."
)
# A web page can reach Bolt through a WebSocket, and Neo4j has no setting against that. So this
# folder goes first on the class path, with an empty file in place of the class that accepts one.
_NO_WEBSOCKETS = "no-websockets"
_HANDSHAKE_CLASS = "io/netty/handler/codec/http/websocketx/WebSocketServerHandshakerFactory.class"
_JAVA_OPTIONS = (
    "-Xmx1g",
    # Java would start with a 64th of the machine's memory. This way the heap grows as needed.
    *("-Xms128m", "-Xmn48m"),
    "-XX:+ExitOnOutOfMemoryError",  # so that it ends, and is restarted
    "-XX:+UseSerialGC",
    "-Dfile.encoding=UTF-8",
)
# For a Neo4j that lives for minutes: it starts sooner, and searches a large graph more slowly.
QUICK_START = {"JDK_JAVA_OPTIONS": "-XX:TieredStopAtLevel=1"}
# A tiny graph doubles or empties all the time, and planning its queries anew would take longest.
KEEP_PLANS = {"SCRATCH_REPLAN_INTERVAL": "1h"}


def fetch_jars() -> Path:
    """The folder that holds Neo4j's jars. It appears whole or not at all."""
    jars = FOLDERS.user_cache_path / f"neo4j-{VERSION}"
    if jars.is_dir():
        return jars
    try:
        jars.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{jars}.lock"), TemporaryDirectory(dir=jars.parent) as project:
            if not jars.is_dir():  # another process may have held the lock for this
                _resolve(_maven(), Path(project)).rename(jars)
    except OSError as error:
        raise SetupError(f"Cannot store Neo4j in {jars.parent}: {error.strerror}") from None
    return jars


def _resolve(maven: str, project: Path) -> Path:
    (project / "pom.xml").write_text(_POM)
    options = ["-B", "--quiet", "-DoutputDirectory=lib", "-DincludeScope=runtime"]
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    console.print(f"Downloading Neo4j {VERSION} from Maven Central, once. It takes about a minute.")
    with console.status("Downloading"):
        command = [maven, _COPY_DEPENDENCIES, *options]
        result = subprocess.run(command, cwd=project, capture_output=True, text=True)
    if result.returncode:
        raise SetupError(
            f"Maven could not download Neo4j: {excerpt(result.stdout + result.stderr)}\n"
            "Run the command again, or set NEO4J_URI to a Neo4j that you run yourself."
        )
    return project / "lib"


def run(data: Path, port: int) -> NoReturn:
    """Become the Java process, so that every signal reaches Neo4j itself."""
    secret = load(Neo4jSettings).neo4j_password
    require_free(LOOPBACK, port, "--port")
    java = java_command(*([] if secret else [_NO_WEBSOCKETS]))
    home = data.expanduser().absolute()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        (home / "conf").mkdir(exist_ok=True)
        (home / "conf/neo4j.conf").write_text(configuration(port, with_password=bool(secret)))
        (home / _NO_WEBSOCKETS / _HANDSHAKE_CLASS).parent.mkdir(parents=True, exist_ok=True)
        (home / _NO_WEBSOCKETS / _HANDSHAKE_CLASS).touch()
        os.chdir(home)  # a class path cannot name a folder with a colon in its path
    except OSError as error:
        raise SetupError(f"Cannot keep Neo4j's data in {home}: {error.strerror}") from None
    if not secret:
        print(_OPEN_TO_ALL, file=sys.stderr, flush=True)
    elif not (home / "data/dbms/auth.ini").exists():
        _set_first_password(java, home, secret.get_secret_value())
    server = ["org.neo4j.server.CommunityEntryPoint", "--console-mode"]
    os.execv(java[0], [*java, *server, f"--home-dir={home}", f"--config-dir={home / 'conf'}"])


def configuration(port: int, *, with_password: bool) -> str:
    settings = {
        "server.bolt.listen_address": f"{LOOPBACK}:{port}",
        "server.bolt.advertised_address": f"{LOOPBACK}:{port}",
        "server.http.enabled": "false",
        "server.memory.pagecache.size": "512m",
        "dbms.security.auth_enabled": str(with_password).lower(),
        "dbms.usage_report.enabled": "false",
        "db.tx_log.preallocate": "false",  # or an empty database takes 500 MB
        "db.tx_log.rotation.retention_policy": "256M size",
        "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",  # or a stop takes 10 s
    }
    if interval := os.environ.get("SCRATCH_REPLAN_INTERVAL"):
        settings["dbms.cypher.min_replan_interval"] = interval
    lines = (f"{name}={value}\n" for name, value in settings.items())
    return "# Written by graphiti-gateway at every start.\n" + "".join(lines)


def java_command(*before_neo4j: str) -> list[str]:
    """Java with Neo4j on its class path, which is downloaded if this is the first time."""
    # Maven knows where its Java is, which Homebrew does not put on the path.
    banner = subprocess.run([_maven(), "-B", "-v"], capture_output=True, text=True).stdout
    java = re.search(r"Java version: (\d+).*, runtime: (.+)", banner)
    if not java or int(java[1]) < OLDEST_JAVA:
        raise SetupError(f"`mvn -v` names no Java {OLDEST_JAVA} or later. {HOW_TO_INSTALL}")
    class_path = os.pathsep.join([*before_neo4j, str(fetch_jars().absolute() / "*")])
    return [str(Path(java[2], "bin/java")), *_JAVA_OPTIONS, "-cp", class_path]


def _maven() -> str:
    if not (maven := shutil.which("mvn")):
        raise SetupError(f"Maven is missing. {HOW_TO_INSTALL}")
    return maven


def connect(uri: str, password: str | None) -> Driver:
    auth = ("neo4j", password) if password else None
    return GraphDatabase.driver(
        uri, auth=auth, telemetry_disabled=True, notifications_min_severity="OFF"
    )


def refuses(uri: str, password: str) -> bool:
    try:
        with connect(uri, password) as driver:
            driver.verify_connectivity()
    except Neo4jError as error:  # after three wrong tries, the code is that of a rate limit
        return (error.code or "").startswith("Neo.ClientError.Security.")
    except DriverError:
        pass  # the gateway's health names a Neo4j that does not answer
    return False


def forget_logins(home: Path) -> None:
    """Of a stopped Neo4j. Its next start takes a password as the first did; the graph stays."""
    for folder in LOGINS:
        shutil.rmtree(home / "data" / folder, ignore_errors=True)


def _set_first_password(java: list[str], home: Path, password: str) -> None:
    quoted = password.replace("\\", "\\\\").replace('"', '\\"')
    # Through a file, because every user of the machine can read a command line.
    with NamedTemporaryFile("w", encoding="utf-8", dir=home) as arguments:
        arguments.write(f'org.neo4j.cli.AdminTool dbms set-initial-password -- "{quoted}"')
        arguments.flush()
        result = subprocess.run(
            [*java, f"@{arguments.name}"],
            env={**os.environ, "NEO4J_HOME": str(home), "NEO4J_CONF": str(home / "conf")},
            capture_output=True,
            text=True,
        )
    if result.returncode:
        reason = without_secrets(result.stderr.strip().partition("\n")[0], [password])
        raise SetupError(f"Neo4j refuses NEO4J_PASSWORD: {excerpt(reason)}")
