"""What the simulated provider sends: OpenAI's shapes for answers, OpenRouter's for faults."""

import json
import math
import time
from collections.abc import Iterable

from starlette.responses import JSONResponse, Response, StreamingResponse

from gateway.common.json_values import Json
from simulator.behaviour import Behaviour, Decision, Fault
from simulator.calls import Call

CHARS_PER_TOKEN = 4
_CUT_OFF = (Fault.CUT_OFF, Fault.OVER_BUDGET)
_PIECE_CHARS = 200
_ERRORS: dict[Fault, tuple[int, str, Json]] = {
    Fault.WINDOW_FULL: (429, "Rate limit exceeded: free-models-per-min.", {}),
    Fault.DAY_SPENT: (429, "Rate limit exceeded: free-models-per-day.", {}),
    Fault.UPSTREAM_LIMITED: (429, "Provider returned error", {"raw": "rate-limited upstream"}),
    Fault.LIMITED_INSIDE_200: (429, "Provider returned error", {"raw": "error code: 1015"}),
    Fault.MINUTE_TOKENS_SPENT: (429, "Tokens per minute (TPM) are spent: Limit {limit}", {}),
    Fault.DAY_TOKENS_SPENT: (429, "Tokens per day (TPD) are spent: Limit {limit}", {}),
    Fault.WRONG_DIALECT: (400, "Unsupported parameter.", {}),
    Fault.PLAIN_400: (400, "Bad request.", {}),
    Fault.NO_CREDIT: (402, "Insufficient credits.", {}),
    Fault.BAD_KEY: (401, "Incorrect API key provided: {key}", {}),
    Fault.NO_SUCH_MODEL: (404, "No endpoints found for this model.", {}),
    Fault.BAD_GATEWAY: (502, "The host hung up.", {"error_type": "provider_unavailable"}),
    Fault.HANG: (408, "The call timed out.", {}),
    Fault.MODERATED: (403, "Moderation flagged this input.", {"reasons": ["violence"]}),
    Fault.TOO_LARGE: (400, "The input is too long.", {"error_type": "context_length_exceeded"}),
}


def refusal(decision: Decision, behaviour: Behaviour, offered_key: str) -> Response | None:
    """The reply for a fault that leaves no answer at all."""
    if decision.fault is Fault.ONLY_PADDING:
        return Response("\n         \n" * 6, media_type="application/json")
    if decision.fault not in _ERRORS:
        return None
    code, message, metadata = _ERRORS[decision.fault]
    limit = {
        Fault.DAY_SPENT: behaviour.day_calls,
        Fault.DAY_TOKENS_SPENT: behaviour.day_tokens,
        Fault.MINUTE_TOKENS_SPENT: behaviour.minute_tokens,
    }.get(decision.fault, behaviour.window_calls)
    if decision.reset_at:
        limits = {
            **({"X-RateLimit-Limit": str(limit)} if limit else {}),  # none that it does not keep
            "X-RateLimit-Remaining": "0",
            "X-RateLimit-Reset": str(math.ceil(decision.reset_at * 1000)),
        }
        metadata = {"headers": limits}
    # The key is echoed because real providers do that, and the gateway has to hide it.
    error = {"message": f"{message.format(key=offered_key, limit=limit)} (simulated)", "code": code}
    status = 200 if decision.fault is Fault.LIMITED_INSIDE_200 else code
    return JSONResponse({"error": {**error, "metadata": metadata}}, status)


def objection(status: int, message: str) -> Response:
    return JSONResponse({"error": {"message": f"{message} (simulated)", "code": status}}, status)


def _spoiled(text: str, fault: Fault | None) -> str:
    match fault:
        case Fault.EMPTY:
            return ""
        case Fault.CUT_OFF:
            return text[: len(text) // 2]
        case Fault.OFF_SCHEMA:
            # Wrong types as well as missing keys, since some schemas require nothing.
            return json.dumps({"simulated": True, "valid_at": []})
        case Fault.PROSE:
            return "Certainly! The text mentions several things worth noting."
        case Fault.FENCED if text.startswith("{"):
            return f"```json\n{text}\n```"
    return text


def chat_reply(call: Call, text: str, fault: Fault | None) -> Response:
    text = _spoiled(text, fault)
    finish = "length" if fault in _CUT_OFF else "stop"
    head = {"id": "gen-simulated", "created": int(time.time()), "model": call.model}
    if not call.stream:
        message = {"role": "assistant", "content": text}
        choice = {"index": 0, "message": message, "finish_reason": finish}
        usage = _usage(call, text, "prompt_tokens", "completion_tokens")
        return JSONResponse(
            {**head, "object": "chat.completion", "choices": [choice], "usage": usage}
        )

    def chunk(delta: Json, reason: str | None = None) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return _event({**head, "object": "chat.completion.chunk", "choices": [choice]})

    pieces = [chunk({"role": "assistant", "content": piece}) for piece in _pieces(text)]
    return _stream([": SIMULATED PROCESSING\n\n", *pieces, chunk({}, finish), "data: [DONE]\n\n"])


def responses_reply(call: Call, text: str, fault: Fault | None) -> Response:
    text = _spoiled(text, fault)
    status = "incomplete" if fault in _CUT_OFF else "completed"
    content = [{"type": "output_text", "text": text, "annotations": []}]
    message = {"type": "message", "id": "msg-simulated", "role": "assistant", "status": status}
    response = {
        "id": "resp-simulated",
        "object": "response",
        "created_at": int(time.time()),
        "model": call.model,
        "status": status,
        "error": None,
        "incomplete_details": {"reason": "max_output_tokens"} if status == "incomplete" else None,
        "output": [{**message, "content": content}],
        "usage": _usage(call, text, "input_tokens", "output_tokens"),
    }
    if not call.stream:
        return JSONResponse(response)
    place = {"item_id": message["id"], "output_index": 0, "content_index": 0}
    events: list[Json] = [
        {
            "type": "response.created",
            "response": {**response, "status": "in_progress", "output": []},
        },
        *({"type": "response.output_text.delta", **place, "delta": p} for p in _pieces(text)),
        {"type": f"response.{status}", "response": response},
    ]
    return _stream(
        f"event: {event['type']}\n{_event({**event, 'sequence_number': number})}"
        for number, event in enumerate(events)
    )


def tokens(text: str) -> int:
    return len(text) // CHARS_PER_TOKEN


def _usage(call: Call, text: str, input_name: str, output_name: str) -> Json:
    read, written = call.tokens_read or tokens(call.prompt), tokens(text)
    return {input_name: read, output_name: written, "total_tokens": read + written}


def _pieces(text: str) -> list[str]:
    return [text[start : start + _PIECE_CHARS] for start in range(0, len(text), _PIECE_CHARS)]


def _event(data: Json) -> str:
    return f"data: {json.dumps(data)}\n\n"


def _stream(events: Iterable[str]) -> Response:
    return StreamingResponse(events, media_type="text/event-stream")
