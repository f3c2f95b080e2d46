"""An episode's verdict, from what Neo4j holds, Graphiti said and the provider door saw."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from gateway.common.json_values import dig, parse_json
from gateway.common.redaction import excerpt
from gateway.episodes.graphiti import NoAnswer
from gateway.episodes.hidden_failures import lacks_our_token
from gateway.failure import Cause, Failure, Kind
from gateway.providers.classify.replies import Reply

Answer = Reply | Failure

# Where several episodes of a batch fail in these ways, any one of them may be the reason.
_UNTRACEABLE = (Kind.TIMEOUT, Kind.GRAPHITI_ERROR, Kind.NOT_STORED)
_BATCH_FAILED = "The batch failed, perhaps because of one episode. Send its episodes singly."


class Cost(NamedTuple):
    provider_calls: int = 0
    replayed_calls: int = 0
    provider_tokens: int = 0


@dataclass(frozen=True)
class Verdict:
    failure: Failure | None = None
    episode_uuid: str | None = None
    duplicate: bool = False
    degraded: bool = False
    cost: Cost = field(default_factory=Cost)
    graphiti_fields: dict[str, Any] = field(default_factory=dict)

    @property
    def label(self) -> str:
        if self.failure:
            return self.failure.kind
        return "already_there" if self.duplicate else "landed"

    @property
    def stops_others(self) -> bool:
        """Whether any other episode would now fail in the same way."""
        return self.failure is not None and not self.failure.may_be_the_records


def answers_in(answer: Answer, count: int) -> list[Answer]:
    """The answer to a batch, as what each of its episodes would have got alone."""
    if isinstance(answer, Failure) or answer.status >= 500:
        return [answer] * count
    results = dig(parse_json(answer.body), "results")
    results = results if isinstance(results, list) and len(results) == count else [None]
    if all(isinstance(dig(result, "status"), int) for result in results):
        return [Reply(result.pop("status"), {}, json.dumps(result).encode()) for result in results]
    return [
        Failure(Kind.GRAPHITI_ERROR, f"Graphiti answered {answer.status} to the batch.")
    ] * count


def receipt_in(answer: Answer) -> dict[str, Any] | None:
    """The fields of Graphiti's answer, if it claims success."""
    if isinstance(answer, Failure) or not answer.is_success:
        return None
    return fields if isinstance(fields := parse_json(answer.body), dict) else {}


def may_still_land(answer: Answer) -> bool:
    """Whether Graphiti may still be working. 202 says so; 504 is a proxy that gave up waiting."""
    return (
        answer.status in (202, 504) if isinstance(answer, Reply) else isinstance(answer, NoAnswer)
    )


def verdict_on(
    answer: Answer, proved: Verdict | None, earlier_nodes: Sequence[str], seen: Failure | None
) -> Verdict:
    """`proved` is what Neo4j says of the episode now, and `seen` a provider failure that it met."""
    receipt = receipt_in(answer)
    if proved:
        return replace(proved, duplicate=False, graphiti_fields=receipt or {})
    # A service that is idempotent itself points to the node that it had already.
    if (uuid := dig(receipt, "episode_uuid")) in earlier_nodes:
        return Verdict(episode_uuid=uuid, duplicate=True)
    return Verdict(failure_of(answer, seen))


def without_false_blame(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """No episode is blamed for a failure that it shares with others of its batch."""
    suspects = [v for v in verdicts if v.failure and v.failure.kind in _UNTRACEABLE]
    shared = Verdict(Failure(Kind.BUSY, _BATCH_FAILED, retry_after=0, cause=Cause.BATCH))
    return [shared if len(suspects) > 1 and v in suspects else v for v in verdicts]


def with_costs(verdicts: Sequence[Verdict], total: Cost, failed_calls: int) -> list[Verdict]:
    """Share a batch's cost: failed calls to the episodes at fault, the rest to the others."""
    at_fault = [bool(verdict.failure) and not verdict.stops_others for verdict in verdicts]
    lost = total if all(at_fault) else Cost(failed_calls if any(at_fault) else 0)
    left = {True: lost, False: Cost(*(t - part for t, part in zip(total, lost, strict=True)))}
    priced = []
    for index, (verdict, group) in enumerate(zip(verdicts, at_fault, strict=True)):
        share = Cost(*(amount // at_fault[index:].count(group) for amount in left[group]))
        left[group] = Cost(*(rest - part for rest, part in zip(left[group], share, strict=True)))
        priced.append(replace(verdict, cost=share))
    return priced


def failure_stated_in(reply: Reply) -> Failure | None:
    """The provider failure that stopped lean extraction. It may have survived earlier ones."""
    error = dig(parse_json(reply.body), "error")
    try:
        kind, cause = Kind(dig(error, "class")), dig(error, "cause") and Cause(error["cause"])
    except ValueError:
        return None
    if kind in (Kind.GRAPHITI_ERROR, Kind.INVALID_REQUEST, Kind.UNAUTHORIZED, Kind.NOT_FOUND):
        return None
    wait = dig(error, "retry_after")
    seconds = wait if isinstance(wait, int | float) else None
    return Failure(kind, excerpt(str(dig(error, "message"))), retry_after=seconds, cause=cause)


def failure_of(answer: Answer, seen: Failure | None) -> Failure:
    """Why an episode has not landed. `seen` is a provider failure that it met."""
    if seen and (seen.is_global or isinstance(answer, Reply)):
        return seen
    if isinstance(answer, Failure):
        return answer
    status = answer.status
    if answer.is_success:
        return Failure(Kind.NOT_STORED, f"Graphiti answered {status}, but stored nothing in Neo4j.")
    said = f"Graphiti answered {status}: {excerpt(answer.body[:8000].decode(errors='replace'))}"
    # The bundled service says which of its dependencies failed.
    error = dig(parse_json(answer.body), "error")
    if (kind := dig(error, "class")) in (Kind.NEO4J_UNAVAILABLE, Kind.GRAPHITI_UNAVAILABLE):
        return Failure(Kind(kind), excerpt(str(dig(error, "message"))))
    if lacks_our_token(answer):
        return Failure(Kind.GRAPHITI_UNAVAILABLE, "Graphiti's LLM API key must be GATEWAY_TOKEN.")
    if status == 503:
        wait = answer.headers.get("retry-after", "")
        seconds = float(wait) if re.fullmatch("[0-9]{1,5}", wait) else None
        return Failure(Kind.MAINTENANCE, said, retry_after=seconds)
    if status in (400, 413, 422):
        cause = Cause.TOO_LARGE if status == 413 else None
        return Failure(Kind.INVALID_REQUEST, said, cause=cause, status=status)
    if status in (401, 403, 404, 405) or status < 400:
        message = f"Graphiti answered {status} for the route. Check GRAPHITI_URL and its token."
        return Failure(Kind.GRAPHITI_UNAVAILABLE, message)
    return Failure(Kind.TIMEOUT if status in (408, 504) else Kind.GRAPHITI_ERROR, said)
