"""How a weak model fails quietly: its answers to lean extraction look sound, and are of no use."""

import json
from enum import StrEnum

from gateway.common.json_values import Json

_MADE_UP = {"quote": "zebras graze", "source": "Zebra", "target": "Veld", "fact": "Zebras graze."}


class Flaw(StrEnum):
    FINDS_NOTHING = "finds_nothing"
    INVENTS = "invents"
    LOOPS = "loops"
    ALL_THE_SAME = "all_the_same"
    ALL_CONTRADICT = "all_contradict"
    NO_VERDICTS = "no_verdicts"


def flawed(text: str, flaw: Flaw, most_chars: int) -> str:
    """A loop runs on past `most_chars`."""
    if flaw is Flaw.LOOPS:
        return text[:-2] * (most_chars // len(text[:-2]) + 2)
    if not text.startswith(('{"notes"', '{"verdicts"')):
        return text
    return json.dumps(_flawed(json.loads(text), flaw), ensure_ascii=False)


def _flawed(answer: Json, flaw: Flaw) -> Json:
    match flaw, answer:
        case Flaw.FINDS_NOTHING, {"notes": notes}:
            return {"notes": [note | {"entities": [], "facts": []} for note in notes]}
        case Flaw.INVENTS, {"notes": notes}:
            return {"notes": [n | {"facts": [f | _MADE_UP for f in n["facts"]]} for n in notes]}
        case Flaw.ALL_THE_SAME, {"verdicts": verdicts}:
            return {"verdicts": [verdict | {"same_as": "a"} for verdict in verdicts]}
        case Flaw.ALL_CONTRADICT, {"verdicts": verdicts}:
            return {"verdicts": [verdict | {"contradicts": ["a"]} for verdict in verdicts]}
        case Flaw.NO_VERDICTS, {"verdicts": _}:
            return {"verdicts": []}
    return answer
