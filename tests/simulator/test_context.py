import mdformat
import pytest

from gateway.local.simulated_model import contradicts
from shared.markdown import blocks_of, sections_of, write
from simulator.context import read_in_context
from tests.simulator.test_answers import facts

HOSTS = "| Host | Memory | Site |\n|---|---|---|\n| Atlas | 16 GB | Graz |\n"
NOTE = f"""\
# Things

Atlas is Lena's "old" server. It has 16 GB. It runs at Netcup. The reason is the price.

## Active

* Netflix
* Cancelled:
    * [[Zeit]]
* [x] Renew *passport*

## Hosts

{HOSTS}| Borealis | | Linz |
"""


def stated(text):
    return [fact["fact"] for fact in facts(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Cancelled\n\n- Netflix", ["The status of Netflix reads Cancelled."]),
        ("## I own\n\n### Bikes\n\n- Brompton", ["The status of Brompton reads I own."]),
        ("## Active\n\n- paused:\n  - Zeit", ["The status of Zeit reads Paused."]),
        ("## Active\n\n- Atlas has 16 GB.", ["Atlas has 16 GB."]),
        ("# Active\n\n- Netflix", []),
        ("- [ ] Renew passport", ["The status of Renew passport reads open."]),
        ("## Active\n\n- [x] Call Lena.", ["The status of Call Lena reads done."]),
        (HOSTS, ["The Memory of Atlas reads 16 GB.", "The Site of Atlas reads Graz."]),
        ("Atlas is old. It has 16 GB.", ["Atlas is old.", "Atlas has 16 GB."]),
        ("Lena ist alt. Sie wohnt in Graz.", ["Lena ist alt.", "Lena wohnt in Graz."]),
        ("Atlas is old.\n\nIt has 16 GB.", ["Atlas is old.", "It has 16 GB."]),
        ("Atlas is old. It stands in Graz.", ["Atlas is old.", "It stands in Graz."]),
        ("Atlas has 8 GB. The reason is the price.", ["Atlas has 8 GB, owing to ecirp."]),
        ("Atlas runs at ~~Hetzner~~ Netcup.", ["Atlas runs at Netcup."]),
    ],
)
def test_each_form_is_read_as_documented(text, expected):
    assert stated(text) == expected


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("## Active\n\n- Netflix", "Active", "Cancelled"),
        ("## I own\n\n- Brompton", "own", "sold"),
        ("- [ ] Renew passport", "[ ]", "[x]"),
        (HOSTS, "16 GB", "16 Gb"),
        (HOSTS.replace("Site", "Disk"), "Memory | Disk", "Disk | Memory"),
        ("Atlas is old. It has 16 GB.", "16", "64"),
    ],
)
def test_a_change_of_context_contradicts(text, old, new):
    after = stated(text.replace(old, new))

    assert any(contradicts(one, other) for one in stated(text) for other in after)
    assert not any(contradicts(one, other) for one in after for other in after)


@pytest.mark.parametrize(
    "reformat",
    [
        lambda text: (
            mdformat.text(text, extensions={"gfm"}).replace(r"\[", "[").replace(r"\]", "]")
        ),
        lambda text: text.replace('"old"', "„old“").replace("'", "\u2019"),
        lambda text: text.replace("price.", "price. ^a1b2").replace("Netflix", "Netflix ^c3"),
        lambda text: text.replace("| ", "|    ").replace("Atlas is", "**Atlas**  is"),
        lambda text: text.replace("[[Zeit]]", "[[Papers/Die Zeit|Zeit]]").replace("\n", "\r\n"),
    ],
    ids=["mdformat", "quotes", "block ids", "padding", "links"],
)
def test_formatting_changes_no_fact(reformat):
    assert len(stated(NOTE)) == 9
    assert stated(reformat(NOTE)) == stated(NOTE)


def test_a_section_is_read_alike_without_the_others():
    alone = [write(section.blocks) for section in sections_of(blocks_of(NOTE))]

    assert [said for text in alone for said in read_in_context(text)] == read_in_context(NOTE)


def test_a_quote_is_the_first_twelve_words_that_a_reader_sees():
    [fact] = facts("**Atlas** runs at [[Netcup]] " + "and on " * 9 + "it goes. The reason is cost.")

    assert fact["quote"] == "Atlas runs at Netcup" + " and on" * 4
