"""What the door can tell of an answer to lean extraction: its use, and how near its limits it came.

Only the door sees the request, the model that got it and the limits that applied.
"""

from gateway.common.json_values import dig, items, parse_json
from gateway.knowledge.usefulness import Assessment, assess_extraction, assess_verdicts
from gateway.providers.classify.output import answer_in
from gateway.providers.classify.replies import Reply
from gateway.providers.dialects import LEAST_BUDGET
from gateway.providers.request import ProviderRequest, Task


def assess(request: ProviderRequest, reply: Reply) -> Assessment:
    if not (answer := answer_in(parse_json(reply.body))):
        return Assessment()
    given = dig(items(request.fields.get("messages"))[-1:], 0, "content")
    rule = assess_extraction if request.task is Task.EXTRACTION else assess_verdicts
    return rule(parse_json(str(given)), parse_json(answer.text))


def hidden_limit(
    known: int | None, tokens: int, budget: int | None, is_cut_off: bool
) -> int | None:
    """Where a host ends answers below their budget, as known after one more of that length."""
    if is_cut_off and LEAST_BUDGET < tokens < (budget or 0):
        return max(tokens, known or 0)
    return None if known and tokens > known else known


def load_of(tokens: int, budget: int | None, seconds: float, timeout: float) -> float:
    return max(tokens / budget if budget else 0, seconds / timeout)
