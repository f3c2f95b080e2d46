import pytest

from gateway.knowledge.name_matching import Known, candidates_for
from gateway.knowledge.statements import Name


def known(described):
    text, kind = described.split(": ")
    return Known(text, [Name("notes", text, kind)], "")


@pytest.mark.parametrize(
    ("one", "other", "is_asked"),
    [
        ("Herr Weber: Vermieter", "Karl-Heinz Weber: Vermieter", True),
        ("SV Eintracht: Verein", "Sportverein Eintracht: Sportverein", True),
        ("Weber: person", "Karl Weber: landlord", True),
        ("Weber grill: appliance", "Karl-Heinz Weber: landlord", False),
        ("Heating pump 1: pump", "Garden pump 2: pump", False),
        ("Bank of Spain: bank", "Isle of Man: bank", False),
    ],
)
def test_a_word_in_common_is_a_hint_only_within_a_kind(one, other, is_asked):
    new, old = known(one), known(other)
    assert bool(candidates_for(new, {old: 0}, (), None)) is is_asked
