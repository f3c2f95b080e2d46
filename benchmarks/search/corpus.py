"""Makes the vault that `questions.jsonl` asks about, from two unpacked Debian packages.

python -m benchmarks.search.corpus UNPACKED VAULT     (needs `pip install markdownify lxml`)
"""

import re
import sys
from pathlib import Path

from bs4 import BeautifulSoup
from markdownify import markdownify

SHORTEST = 1000
_HANDBOOK = "usr/share/doc/debian-handbook/html/en-US"
_GIMP = "usr/share/gimp/2.0/help/de"
_GIMP_CHAPTERS = re.compile(
    "gimp-(tool|concepts|using|image|layer|tutorial|filter|selection|imaging|painting)"
)
_NAVIGATION = "ul.docnav, #banner, p#title, div.toc, .navheader, .navfooter, img, a.indexterm"
_NUMBER = re.compile(r"^(Kapitel|Chapter|Anhang|Appendix)?\s*[A-Z]?[\d.]+\s+")


def _is_translated(text: str) -> bool:
    words = re.findall(r"\w+", text.lower())
    german = sum(word in ("und", "die", "der", "ist", "das") for word in words)
    english = sum(word in ("the", "and", "is", "of", "to") for word in words)
    return german >= 0.7 * max(german + english, 1)


def _note(page: Path) -> tuple[str, str]:
    """The page's title becomes the file name and leaves the text, as is usual in Obsidian."""
    soup = BeautifulSoup(page.read_text(encoding="utf-8"), "lxml")
    for element in soup.select(_NAVIGATION):
        element.decompose()
    if not (headings := soup.find_all(re.compile("^h[1-6]$"))):
        return "", ""
    for heading in headings:
        heading.string = _NUMBER.sub("", " ".join(heading.get_text().split()))
    name = re.sub(r'[\\/:*?"<>|#^\[\]]', "", headings[0].extract().get_text()).strip(" .")
    plain = {"escape_underscores": False, "escape_asterisks": False}
    text = markdownify(str(soup.body), heading_style="ATX", strip=["a"], **plain)
    return name, re.sub(r"\n\s*\n+", "\n\n", text).strip()


def main(unpacked: Path, vault: Path) -> None:
    pages = {
        "Debian": (unpacked / _HANDBOOK).glob("*.html"),
        "GIMP": (p for p in (unpacked / _GIMP).glob("*.html") if _GIMP_CHAPTERS.match(p.name)),
    }
    for folder, files in pages.items():
        (vault / folder).mkdir(parents=True)
        for name, text in map(_note, sorted(files)):
            file = vault / folder / f"{name}.md"
            is_wanted = len(text) >= SHORTEST and (folder == "Debian" or _is_translated(text))
            if is_wanted and not file.exists():
                file.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
