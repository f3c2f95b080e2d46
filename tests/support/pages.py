"""Reads a rig's pages as a person would, and gives them a small story to tell."""

import re

from markupsafe import Markup

from shared.markdown import visible
from tests.support.knowledge import entity, fact, note

BEFORE = "Atlas runs at Hetzner."
AFTER = "Atlas runs in the cellar."
RENTED = "Since January, **Atlas** runs at [Hetzner](https://hetzner.example), in Falkenstein."
MOVED = "Today I moved Atlas into the cellar."


def text_of(response):
    main = re.search(r"<main.*</main>", response.text, re.DOTALL)[0]
    return Markup(re.sub(r"</?(?:d[dt]|h\d|li|p|td)\b[^>]*>", " ", main)).striptags()


def visit(rig, path, /, **parameters):
    return text_of(rig.http.get(path, params=parameters or None))


def tell_of_a_move(rig, service):
    """A server that moved. The sentence of the ended fact stands far down in its note."""
    filler = "\n\n".join(f"Paragraph {n} is about the weather." for n in range(60))
    servers = note(rig, "Tech/Servers.md", f"{filler}\n\n{RENTED}\n\n{filler}", title="Servers")
    diary = note(rig, "Diary/Move.md", f"{MOVED} See [[Servers]].", title="Move")
    entity(rig, "Atlas", "the big box")
    fact(rig, AFTER, diary, ends=("Atlas", "Cellar"), start="2025-06-01", quote=MOVED)
    period = {"start": "2025-01-01", "end": "2025-06-01", "contradicted_by": [AFTER]}
    fact(rig, BEFORE, servers, ends=("Atlas", "Hetzner"), quote=visible(RENTED), **period)
