"""Notes whose facts depend on what stands around them, their edits, and the facts that must result.

`simulator/context.py` says how they are read. `{0}` is a note's first marker. Each section has one,
and only a note with a single edit may lose one.
"""

from dataclasses import dataclass

from chaos.checker.snapshots import Fact

OLD, NEWER = "2024-01-01", "2025-01-01"
EDITED, AGAIN, ONCE_MORE = "2025-06-01", "2025-06-02", "2025-06-03"


@dataclass(frozen=True)
class Story:
    name: str
    texts: dict[str, str]
    """By the day on which each is saved."""
    facts: list[Fact]
    """At the end."""


def _note(created: str, *blocks: str) -> str:
    return f"---\ncreated: {created}\n---\n" + "\n\n".join(blocks) + "\n"


_HETZNER = 'Atlas läuft bei Hetzner {0}, wie [[Rechner]] und "Plan" sagen.'
_TIDIED = "**Atlas** läuft bei Hetzner {0}, wie [[Alte Rechner|Rechner]] und „Plan“ sagen. ^a1"
_BERTA = "Berta {1} wohnt in Celle, gleich neben dem alten bahnhof."
_STRATO = "Boreas läuft bei Strato {0} im keller des hauses."
_MOVED = "Kronos hat 32 GB und steht unter der treppe."
_RHEA = "Rhea {0} wohnt in Basel, nicht weit vom fluss."
_THETIS = "Thetis {0} wohnt in Passau, nicht weit vom dom."
_JANUS = "Janus {0} arbeitet bei Zeiss, im zweiten stock."

STORIES = (
    Story(
        "Eintrag unter anderer Überschrift",
        {
            OLD: _note(OLD, "## Aktiv", "- Kino {0}\n- Radio {1}", "## Gekündigt", "- Zeitung {2}"),
            EDITED: _note(
                OLD, "## Aktiv", "- Radio {1}", "## Gekündigt", "- Zeitung {2}\n- Kino {0}"
            ),
        },
        [
            Fact("The status of Kino {0} reads Gekündigt.", EDITED),
            Fact("The status of Radio {1} reads Aktiv.", OLD),
            Fact("The status of Zeitung {2} reads Gekündigt.", OLD),
        ],
    ),
    Story(
        "Aufgeräumt, gelöscht und zurückgeholt",
        {
            OLD: _note(OLD, "## ort", _HETZNER, "## leute", _BERTA),
            EDITED: _note(OLD, "## leute", _BERTA, "## ort", _TIDIED),
            AGAIN: _note(OLD, "## leute", _BERTA),
            ONCE_MORE: _note(OLD, "## leute", _BERTA, "## ort", _TIDIED),
        },
        [Fact(_HETZNER.replace("[[Rechner]]", "Rechner"), OLD, NEWER), Fact(_BERTA, OLD)],
    ),
    Story(
        "Widerspruch",
        {NEWER: _note(NEWER, "Atlas läuft bei Netcup {0}, weil es dort billiger ist.")},
        [Fact("Atlas läuft bei Netcup {0}, weil es dort billiger ist.", NEWER)],
    ),
    Story(
        "Grund gelöscht",
        {OLD: _note(OLD, f"{_STRATO} Der Grund ist der preis."), EDITED: _note(OLD, _STRATO)},
        [Fact(_STRATO, OLD)],
    ),
    Story(
        "Anderer Bezug",
        {
            OLD: _note(OLD, "Helios {0} wohnt in Bonn. Er hat 16 GB {1} im gehäuse."),
            EDITED: _note(OLD, "Nereus wohnt in Kiel {2} am meer. Er hat 16 GB {1} im gehäuse."),
        },
        [
            Fact("Nereus wohnt in Kiel {2} am meer.", EDITED),
            Fact("Nereus hat 16 GB {1} im gehäuse.", EDITED),
        ],
    ),
    Story(
        "Tabelle",
        {
            OLD: _note(OLD, "|Rechner|Speicher|Ort|\n|-|-|-|\n|Hera {0}|16 GB|Graz|"),
            EDITED: _note(
                OLD, "| Rechner | Speicher | Ort |\n|-|-|-|\n| Hera {0} | 16 GB | Graz |"
            ),
            AGAIN: _note(OLD, "| Rechner | Speicher | Ort |\n|-|-|-|\n| Hera {0} | 64 GB | Graz |"),
        },
        [
            Fact("The Speicher of Hera {0} reads 64 GB.", AGAIN),
            Fact("The Ort of Hera {0} reads Graz.", OLD),
        ],
    ),
    Story(
        "Aufgaben",
        {
            OLD: _note(OLD, "- [ ] Pass {0} verlängern\n- [ ] Dach {1} flicken"),
            EDITED: _note(OLD, "- [x] Pass {0} verlängern\n- [ ] Dach {1} flicken"),
        },
        [
            Fact("The status of Pass {0} verlängern reads done.", EDITED),
            Fact("The status of Dach {1} flicken reads open.", OLD),
        ],
    ),
    Story(
        "Absatz zieht aus",
        {OLD: _note(OLD, _RHEA, _MOVED), EDITED: _note(OLD, _RHEA)},
        [Fact(_RHEA, OLD)],
    ),
    Story(
        "Absatz zieht ein",
        {NEWER: _note(NEWER, _THETIS), EDITED: _note(NEWER, _THETIS, _MOVED)},
        [Fact(_THETIS, NEWER), Fact(_MOVED, OLD)],
    ),
    Story(
        "Datum berichtigt",
        {NEWER: _note(NEWER, _JANUS), EDITED: _note(OLD, _JANUS)},
        [Fact(_JANUS, OLD)],
    ),
)
