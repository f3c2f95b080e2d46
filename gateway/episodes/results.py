"""An episode's result, from what Neo4j holds, Graphiti said and the provider door saw."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json
from starlette.responses import JSONResponse, Response

from gateway.common.counters import Counters
from gateway.common.json_values import dig, parse_json
from gateway.common.logs import log
from gateway.common.redaction import excerpt
from gateway.episodes.graphiti import NoAnswer
from gateway.failure import PAUSES, Cause, Failure, Kind
from gateway.providers.classify.outcomes import classify
from gateway.providers.classify.output import Wanted
from gateway.providers.classify.replies import Reply
from gateway.web.guards import TOKEN_WANTED
from gateway.web.messages import failure_response

Answer = Reply | Failure

# Where several episodes of a batch fail in these ways, any one of them may be the reason.
_UNTRACEABLE = (Kind.TIMEOUT, Kind.GRAPHITI_ERROR, Kind.NOT_STORED)
_BATCH_FAILED = "The batch failed, perhaps because of one episode. Send its episodes singly."

_MAX_ERROR_BYTES = 64 * 1024
_SAYS_STATUS = r"(?:error code|status(?:[ _]code)?|http|code)\W{0,5}"
# How SDKs, HTTP clients and Graphiti itself word a provider's refusal.
_HIDDEN_SIGNS = {
    429: rf"{_SAYS_STATUS}429\b|too many requests|free-models-per"
    r"|rate[ _-]?limit(?:[ _]?(?:error|exceeded|reached))?",
    402: rf"{_SAYS_STATUS}402\b|payment required|insufficient[ _](?:quota|credit)",
    401: rf"{_SAYS_STATUS}401\b|401 unauthorized|authentication ?error"
    r"|(?:invalid|incorrect)[ _]api[ _]key|(?:no|missing) auth(?:entication)? (?:cred|header)",
}


class Cost(NamedTuple):
    provider_calls: int = 0
    replayed_calls: int = 0
    provider_tokens: int = 0


@dataclass(frozen=True)
class EpisodeResult:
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
        return self.failure is not None and not self.failure.may_be_caused_by_record

    def response(self) -> Response:
        if self.failure:
            return failure_response(self.failure, fields=self.cost._asdict())
        body = {
            **self.graphiti_fields,
            **self.cost._asdict(),
            "episode_uuid": self.episode_uuid,
            "duplicate": self.duplicate,
            "degraded": self.degraded,
        }
        return json_response(body, 200 if self.duplicate else 201)

    def as_json(self) -> dict[str, Any]:
        """What a single post would have been answered, with its status."""
        response = self.response()
        return {**from_json(bytes(response.body)), "status": response.status_code}


def json_response(body: object, status: int = 200) -> Response:
    text = to_json(body, inf_nan_mode="null")  # Graphiti's numbers may be beyond a float
    return Response(text, status, media_type=JSONResponse.media_type)


class EpisodeCounters(Counters):
    def __init__(self) -> None:
        super().__init__()
        self.verdicts = self._counter("episodes", "Posted episodes.", "verdict")
        self.degraded = self._counter("degraded_episodes", "Episodes that landed degraded.")
        self._seconds = self._histogram(
            "episode_duration_seconds", "Time from an episode's post to its verdict.", 0.1, 1, 5, 15
        )
        # Series that start at zero let `increase` see the first event.
        for label in {"landed", "already_there", *Kind} - {Kind.UNAUTHORIZED, Kind.NOT_FOUND}:
            self.verdicts.labels(label)

    def report(self, result: EpisodeResult, seconds: float, request_id: str) -> None:
        self.verdicts.labels(result.label).inc()
        self._seconds.observe(seconds)
        self.degraded.inc(result.degraded and not result.duplicate)
        log(
            "episode",
            request_id=request_id,
            verdict=result.label,
            episode_uuid=result.episode_uuid,
            seconds=round(seconds, 3),
            provider_calls=result.cost.provider_calls,
            replayed_calls=result.cost.replayed_calls,
        )


def answers_in(answer: Answer, count: int) -> list[Answer]:
    """The answer to a batch, as what each of its episodes would have got alone."""
    if isinstance(answer, Failure) or answer.status >= 500:
        return [answer] * count
    results = dig(parse_json(answer.body), "results")
    results = results if isinstance(results, list) and len(results) == count else [None]
    if all(isinstance(dig(result, "status"), int) for result in results):
        return [Reply(result.pop("status"), {}, json.dumps(result).encode()) for result in results]
    problem = f"Graphiti answered {answer.status} to the batch."
    return [Failure(Kind.GRAPHITI_ERROR, problem)] * count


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


def result_of(
    answer: Answer, proved: EpisodeResult | None, earlier_nodes: Sequence[str], seen: Failure | None
) -> EpisodeResult:
    """`proved` is what Neo4j says of the episode now, and `seen` a provider failure that it met."""
    receipt = receipt_in(answer)
    if proved:
        return replace(proved, duplicate=False, graphiti_fields=receipt or {})
    # A service that is idempotent itself points to the node that it had already.
    if (uuid := dig(receipt, "episode_uuid")) in earlier_nodes:
        return EpisodeResult(episode_uuid=uuid, duplicate=True)
    return EpisodeResult(failure_of(answer, seen))


def without_false_blame(
    results: Sequence[EpisodeResult], seen: Failure | None
) -> list[EpisodeResult]:
    """No episode is blamed for a failure that it shares with others of its batch.

    `seen` is what the provider door met, which cannot tell whose text a call held.
    """
    blamed = [r for r in results if not r.stops_others]
    suspects = [
        r for r in blamed if r.failure and (r.failure.kind in _UNTRACEABLE or r.failure is seen)
    ]
    shared = EpisodeResult(Failure(Kind.BUSY, _BATCH_FAILED, retry_after=0, cause=Cause.BATCH))
    return [shared if len(suspects) > 1 and r in suspects else r for r in results]


def with_costs(
    results: Sequence[EpisodeResult], total: Cost, failed_calls: int
) -> list[EpisodeResult]:
    """Share a batch's cost: failed calls to the episodes at fault, the rest to the others."""
    at_fault = [bool(result.failure) and not result.stops_others for result in results]
    lost = total if all(at_fault) else Cost(failed_calls if any(at_fault) else 0)
    left = {True: lost, False: Cost(*(t - part for t, part in zip(total, lost, strict=True)))}
    priced = []
    for index, (result, group) in enumerate(zip(results, at_fault, strict=True)):
        share = Cost(*(amount // at_fault[index:].count(group) for amount in left[group]))
        left[group] = Cost(*(rest - part for rest, part in zip(left[group], share, strict=True)))
        priced.append(replace(result, cost=share))
    return priced


def failure_stated_in(reply: Reply) -> Failure | None:
    """What the bundled service says has stopped it: the provider, Neo4j or its own setup."""
    failure = Failure.from_json(dig(parse_json(reply.body), "error"))
    about_the_post = (Kind.GRAPHITI_ERROR, Kind.INVALID_REQUEST, Kind.UNAUTHORIZED, Kind.NOT_FOUND)
    return failure if failure and failure.kind not in about_the_post else None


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
    stated = failure_stated_in(answer)
    if stated and stated.kind in (Kind.NEO4J_UNAVAILABLE, Kind.GRAPHITI_UNAVAILABLE):
        return stated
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


def provider_failure_in(reply: Reply, episode_body: bytes, now: float) -> Failure | None:
    """A provider's refusal that Graphiti met on its own, and passed on or hid in a 500."""
    text = reply.body[:_MAX_ERROR_BYTES].decode(errors="replace")
    status = 429 if reply.status == 429 else None
    if reply.status >= 500 or reply.status in (401, 402):
        status = _hidden_status(text.lower(), episode_body.decode(errors="replace").lower())
    if status is None or lacks_our_token(reply):
        return None
    # In pieces, since the rules read only the start of each field, and a traceback ends with it.
    pieces = [text[max(0, end - 2000) : end] for end in range(len(text), 0, -1500)]
    body = json.dumps({"error": {"message": pieces}}).encode()
    headers = {**reply.headers, "content-type": "application/json"}
    outcome = classify(Reply(status, headers, body), Wanted(), now)
    refusals = (*PAUSES, Kind.AUTH)
    return outcome if isinstance(outcome, Failure) and outcome.kind in refusals else None


def lacks_our_token(reply: Reply) -> bool:
    """Whether the 401 inside Graphiti's error is the provider door's, not the provider's."""
    return reply.status >= 500 and TOKEN_WANTED.encode() in reply.body


def _hidden_status(error: str, episode: str) -> int | None:
    for status, sign in _HIDDEN_SIGNS.items():
        # An error can quote the note, so words that the note holds too prove nothing.
        if any(words not in episode for words in set(re.findall(sign, error))):
            return status
    return None
