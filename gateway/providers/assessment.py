"""What the door can tell of an answer to lean extraction, since it sees the request as well."""

from gateway.common.json_values import dig, items, parse_json
from gateway.knowledge.usefulness import Assessment, assess_extraction, assess_verdicts
from gateway.providers.classify.output import answer_in
from gateway.providers.classify.replies import Reply
from gateway.providers.request import ProviderRequest, Task


def assess(request: ProviderRequest, reply: Reply) -> Assessment:
    """Any other answer passes."""
    if not request.task.is_lean or not (answer := answer_in(parse_json(reply.body))):
        return Assessment()
    given = dig(items(request.fields.get("messages"))[-1:], 0, "content")
    rule = assess_extraction if request.task is Task.EXTRACTION else assess_verdicts
    return rule(parse_json(str(given)), parse_json(answer.text))
