"""The tasks of `pack-check`: what Graphiti asks about every new fact, with model-labelled answers.

Neighbours share a subject and differ in their answers, so a model that mixes up the tasks of a
pack gets them wrong. Some are German, since a vault need not be English.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from graphiti_core.llm_client.client import get_extraction_language_instruction
from graphiti_core.llm_client.config import DEFAULT_TEMPERATURE
from graphiti_core.prompts import dedupe_edges, extract_edges
from graphiti_core.prompts.models import ChatPrompt, Message

from gateway.calls.packs import Request


@dataclass(frozen=True)
class FactCase:
    """Does `new` repeat or contradict a known fact? The indexes run on through `others`."""

    new: str
    existing: tuple[str, ...]
    others: tuple[str, ...] = ()
    duplicates: tuple[int, ...] = ()
    contradicted: tuple[int, ...] = ()
    form = dedupe_edges.EdgeDuplicate

    def prompt(self) -> list[Message]:
        known = [{"idx": idx, "fact": fact} for idx, fact in enumerate(self.existing + self.others)]
        return dedupe_edges.resolve_edge(
            {
                "existing_edges": known[: len(self.existing)],
                "edge_invalidation_candidates": known[len(self.existing) :],
                "new_edge": self.new,
            }
        )

    def is_right(self, answer: dict[str, Any]) -> bool:
        found = set(answer["duplicate_facts"]), set(answer["contradicted_facts"])
        return found == (set(self.duplicates), set(self.contradicted))


@dataclass(frozen=True)
class DateCase:
    """From which day until which does `fact` hold, if it was noted on `noted_on`?"""

    fact: str
    noted_on: str
    valid_on: str
    invalid_on: str | None = None
    form = extract_edges.EdgeTimestamps

    def prompt(self) -> list[Message]:
        context = {"fact": self.fact, "reference_time": f"{self.noted_on}T00:00:00+00:00"}
        return extract_edges.extract_timestamps(context)

    def is_right(self, answer: dict[str, Any]) -> bool:
        """The day decides: "until March 31" may end at 00:00 or at 23:59."""
        days = [(answer.get(name) or "")[:10] or None for name in ("valid_at", "invalid_at")]
        return days == [self.valid_on, self.invalid_on]


FACT_CASES = (
    FactCase(
        "The home server runs Debian.",
        existing=("The home server stands in the cellar.", "The home server runs Debian."),
        duplicates=(1,),
    ),
    FactCase(
        "The home server no longer runs Debian; it now runs Fedora.",
        existing=("The home server runs Debian.",),
        others=("The laptop runs Fedora.",),
        contradicted=(0,),
    ),
    FactCase(
        "The home server has 32 GB of memory.",
        existing=("The home server has two disks.",),
        others=("The laptop has 16 GB of memory.",),
    ),
    FactCase(
        "Die Mosel mündet in Koblenz in den Rhein.",
        existing=(
            "Die Mosel ist ein Nebenfluss, der in den Vogesen entspringt.",
            "Der Rhein fließt durch Basel.",
            "In Koblenz mündet die Mosel in den Rhein.",
        ),
        duplicates=(2,),
    ),
    FactCase(
        "Die Fähre nach Bingen wurde eingestellt und fährt nicht mehr.",
        existing=("Bingen liegt am Rhein.",),
        others=("Die Fähre nach Bingen fährt jede Stunde.", "Der Zug nach Mainz fährt täglich."),
        contradicted=(1,),
    ),
    FactCase(
        "The backup copied 40 GB on Tuesday.",
        existing=("The backup copied 25 GB on Monday.", "The backup writes to the second disk."),
    ),
    FactCase(
        "The wiki keeps its pages in PostgreSQL.",
        existing=("PostgreSQL stores the wiki's pages.", "The wiki sends mail through Postfix."),
        duplicates=(0,),
    ),
    FactCase(
        "The wiki was moved off port 8080 and now listens only on port 9090.",
        existing=("The wiki is written in PHP.", "The wiki runs in a container."),
        others=("The wiki listens on port 8080.",),
        contradicted=(2,),
    ),
    FactCase(
        "The platform team published the wiki's upgrade guide.",
        existing=("The platform team is responsible for the wiki.",),
        others=("The wiki has a search page.",),
    ),
    FactCase(
        "Die Wetterstation wird von einem Solarmodul mit Strom versorgt.",
        existing=(
            "Die Wetterstation misst den Wind.",
            "Ein Solarmodul versorgt die Wetterstation mit Strom.",
        ),
        others=("Das Gartenhaus hat ein Solarmodul.",),
        duplicates=(1,),
    ),
    FactCase(
        "Die Wetterstation steht nicht mehr auf dem Dach, sondern im Garten.",
        existing=("Die Wetterstation steht auf dem Dach.", "Die Wetterstation misst den Regen."),
        contradicted=(0,),
    ),
    FactCase(
        "Die Wetterstation misst den Luftdruck.",
        existing=("Die Wetterstation misst den Wind.", "Die Wetterstation misst den Regen."),
    ),
)

DATE_CASES = (
    DateCase("The home server has run Debian since 2021-08-14.", "2024-03-10", "2021-08-14"),
    DateCase("The home server has run Fedora since yesterday.", "2024-06-02", "2024-06-01"),
    DateCase("The home server stands in the cellar.", "2023-11-20", "2023-11-20"),
    DateCase(
        "Die Fähre war vom 3. Februar 2022 bis zum 18. April 2022 außer Betrieb.",
        noted_on="2023-01-15",
        valid_on="2022-02-03",
        invalid_on="2022-04-18",
    ),
    DateCase("The home server will get a new disk on May 5, 2025.", "2024-12-01", "2024-12-01"),
    DateCase("Die Fähre fährt seit vorgestern wieder.", "2022-04-20", "2022-04-18"),
    DateCase("The wiki has used PostgreSQL since 9 October 2019.", "2025-02-07", "2019-10-09"),
    DateCase(
        "The wiki is read-only until March 31, 2025.",
        noted_on="2025-03-12",
        valid_on="2025-03-12",
        invalid_on="2025-03-31",
    ),
    DateCase("The wiki will be upgraded by July 30, 2024.", "2024-04-22", "2024-04-22"),
    DateCase("Die Wetterstation steht seit dem 07.09.2023 im Garten.", "2024-01-28", "2023-09-07"),
    DateCase("Die Wetterstation misst seit drei Tagen den Luftdruck.", "2024-03-02", "2024-02-28"),
    DateCase(
        "The weather station stood on the roof from June 1, 2020 to September 7, 2023.",
        noted_on="2024-08-16",
        valid_on="2020-06-01",
        invalid_on="2023-09-07",
    ),
)


class Task(NamedTuple):
    case: FactCase | DateCase
    request: Request


def batches(model: str, max_tokens: int, count: int, pack_size: int) -> list[list[Task]]:
    """Half of `count` from each kind, in packs. The kinds take turns, in case the quota ends."""
    packs = (
        cases[: count // 2][start : start + pack_size]
        for start in range(0, count // 2, pack_size)
        for cases in (FACT_CASES, DATE_CASES)
    )
    return [[_task(case, model, max_tokens) for case in pack] for pack in packs if len(pack) > 1]


def _task(case: FactCase | DateCase, model: str, max_tokens: int) -> Task:
    system, user = ChatPrompt.from_messages(case.prompt()).as_messages()
    system.content += get_extraction_language_instruction()
    schema = {"name": case.form.__name__, "schema": case.form.model_json_schema()}
    request = {
        "model": model,
        "messages": [system.model_dump(), user.model_dump()],
        "temperature": DEFAULT_TEMPERATURE,
        "max_tokens": max_tokens,
        "response_format": {"type": "json_schema", "json_schema": schema},
    }
    return Task(case, request)
