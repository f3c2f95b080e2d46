"""Turns the cases into the requests that Graphiti would send, and judges the answers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

from graphiti_core.llm_client.client import get_extraction_language_instruction
from graphiti_core.llm_client.config import DEFAULT_TEMPERATURE
from graphiti_core.prompts import dedupe_edges, extract_edges
from graphiti_core.prompts.models import ChatPrompt, Message
from pydantic import BaseModel

from gateway.calls.packing.check.cases import DATE_CASES, FACT_CASES, DateCase, FactCase
from gateway.calls.packing.packs import Request

Answer = dict[str, Any]


@dataclass(frozen=True)
class Task:
    request: Request
    is_right: Callable[[Answer], bool]


def batches(model: str, max_tokens: int, count: int, pack_size: int) -> list[list[Task]]:
    """Half of `count` from each kind, in packs. The kinds take turns, in case the quota ends."""
    request = partial(_request, model, max_tokens)
    facts = [
        Task(request(_fact_prompt(case), dedupe_edges.EdgeDuplicate), partial(_fits_fact, case))
        for case in FACT_CASES[: count // 2]
    ]
    dates = [
        Task(request(_date_prompt(case), extract_edges.EdgeTimestamps), partial(_fits_date, case))
        for case in DATE_CASES[: count // 2]
    ]
    pairs = (
        (facts[start : start + pack_size], dates[start : start + pack_size])
        for start in range(0, len(facts), pack_size)
    )
    return [batch for batch in chain.from_iterable(pairs) if len(batch) > 1]


def _request(model: str, max_tokens: int, prompt: list[Message], form: type[BaseModel]) -> Request:
    system, user = ChatPrompt.from_messages(prompt).as_messages()
    system.content += get_extraction_language_instruction()
    schema = {"name": form.__name__, "schema": form.model_json_schema()}
    return {
        "model": model,
        "messages": [system.model_dump(), user.model_dump()],
        "temperature": DEFAULT_TEMPERATURE,
        "max_tokens": max_tokens,
        "response_format": {"type": "json_schema", "json_schema": schema},
    }


def _fact_prompt(case: FactCase) -> list[Message]:
    known = [{"idx": idx, "fact": fact} for idx, fact in enumerate(case.existing + case.others)]
    return dedupe_edges.resolve_edge(
        {
            "existing_edges": known[: len(case.existing)],
            "edge_invalidation_candidates": known[len(case.existing) :],
            "new_edge": case.new,
        }
    )


def _date_prompt(case: DateCase) -> list[Message]:
    context = {"fact": case.fact, "reference_time": f"{case.noted_on}T00:00:00+00:00"}
    return extract_edges.extract_timestamps(context)


def _fits_fact(case: FactCase, answer: Answer) -> bool:
    found = set(answer["duplicate_facts"]), set(answer["contradicted_facts"])
    return found == (set(case.duplicates), set(case.contradicted))


def _fits_date(case: DateCase, answer: Answer) -> bool:
    """The day decides: whether "until March 31" ends at 00:00 or at 23:59 is a matter of taste."""
    days = [(answer.get(name) or "")[:10] or None for name in ("valid_at", "invalid_at")]
    return days == [case.valid_on, case.invalid_on]
