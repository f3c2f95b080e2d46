"""Fetches Neo4j Community from Maven Central, once. It is GPL, so it is never shipped with us."""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from rich.console import Console

from gateway.common.folders import cache_dir
from gateway.common.redaction import excerpt
from gateway.settings import SetupError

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


def fetch_jars() -> Path:
    """The folder that holds Neo4j's jars. It appears whole or not at all."""
    jars = cache_dir() / f"neo4j-{VERSION}"
    if jars.is_dir():
        return jars
    if not (maven := shutil.which("mvn")):
        raise SetupError(f"Maven is needed to download Neo4j, and is missing. {HOW_TO_INSTALL}")
    try:
        jars.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{jars}.lock"), TemporaryDirectory(dir=jars.parent) as project:
            if not jars.is_dir():  # another process may have held the lock for this
                _resolve(maven, Path(project)).rename(jars)
    except OSError as error:
        raise SetupError(f"Cannot store Neo4j in {jars.parent}: {error.strerror}") from None
    return jars


def _resolve(maven: str, project: Path) -> Path:
    (project / "pom.xml").write_text(_POM)
    command = [maven, "-B", _COPY_DEPENDENCIES, "-DoutputDirectory=lib", "-DincludeScope=runtime"]
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    console.print(f"Downloading Neo4j {VERSION} from Maven Central, once. It takes about a minute.")
    files, complaints = 0, []
    with (
        console.status("Resolving") as progress,
        subprocess.Popen(
            command, cwd=project, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as process,
    ):
        for line in process.stdout or ():
            if "Downloaded from" in line:
                files += 1
                progress.update(f"{files} files")
                if files % 200 == 0 and not console.is_terminal:
                    console.print(f"{files} files")
            elif not line.startswith(("[INFO]", "[WARNING]")):
                complaints.append(line)
    if process.returncode:
        raise SetupError(
            f"Maven could not download Neo4j: {excerpt(''.join(complaints))}\n"
            "Run the command again, or set NEO4J_URI to a Neo4j that you run yourself."
        )
    return project / "lib"
