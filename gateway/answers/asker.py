"""Has the model answer a question from the evidence, for one request. Nothing of it is stored."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator, Field

from gateway.answers.context import Context, source
from gateway.answers.pieces import Piece, choose
from gateway.calls.call import Call, Result
from gateway.calls.door import ProviderDoor
from gateway.common.clock import Clock, now_by
from gateway.common.json_values import Json
from gateway.common.logs import log
from gateway.documents.library import Library
from gateway.failure import Cause, Failure
from gateway.graphiti_service.extraction.prompts import ANSWER
from gateway.providers.classify.output import answer_in
from gateway.providers.classify.replies import Reply
from gateway.providers.pool import Pool
from gateway.providers.request import ProviderRequest
from gateway.providers.upstream import CHAT
from gateway.search.questions import Search
from gateway.search.superseded import key_of
from gateway.settings import ModelSettings
from gateway.web.messages import Text

BUDGETS = (12_000, 6000, 3000, 1500)  # characters of evidence: the first that a provider takes
_BEST_BLOCKS = 10  # local ones among these are shown beside the answer
_ALL_LOCAL = "All that was found is local, and is not sent to a provider."
_NOT_CITED = "The model's answer cites none of its sources."
_FRAME = len('{"id": "999", "text": ""}, ')
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[.,]\d{3})+")


class Question(Search):
    q: Annotated[Text, AfterValidator(str.strip)] = Field(max_length=2000)
    limit: int = Field(default=100, ge=1, le=100)


@dataclass(frozen=True)
class Asker:
    context: Context
    library: Library
    door: ProviderDoor
    pool: Pool
    settings: ModelSettings
    clock: Clock

    async def ask(self, question: Question) -> Json:
        self.pool.note_question()
        is_withdrawn = self.library.watch_for_take_backs()
        sendable = await self.library.sendable()
        found = await self.context.candidates(question, BUDGETS[0], sendable)
        local = {
            key_of(block.note): block
            for block in reversed(found.blocks[:_BEST_BLOCKS])
            if not _may_be_sent(block, sendable)
        }
        found = found._replace(
            facts=[fact for fact in found.facts if _may_be_sent(fact, sendable)],
            blocks=[block for block in found.blocks if _may_be_sent(block, sendable)],
        )
        requests = 0
        for chars in BUDGETS:
            chosen = choose(found.facts, found.blocks, chars, _size)
            pieces = [piece for own in chosen for piece in own]
            texts = {str(n): _source_text(piece) for n, piece in enumerate(pieces, 1)}
            if not texts:
                outcome: Json = {"answer": None, "reason": _ALL_LOCAL} if local else {"answer": []}
                break
            result = await self._send(question.q, texts, is_withdrawn)
            outcome, requests = _outcome(result, question.q, texts), requests + result.sends
            if not (isinstance(result.answer, Failure) and result.answer.cause is Cause.TOO_LARGE):
                break
        log("question", answered=outcome["answer"] is not None, sends=requests)
        if not outcome["answer"]:  # nothing cites their numbers, so the best can come first
            pieces.sort(key=found.rank)
        return {"reason": None, **outcome, **found.problems} | {
            "sources": [_quoted(n, one) for n, one in enumerate(pieces, 1)],
            "local": [_quoted(None, one) for one in reversed(local.values())],
            "left_out": found.left_out(chosen),
            "requests": requests,
        }

    async def _send(
        self, question: str, texts: dict[str, str], is_withdrawn: Callable[[], bool]
    ) -> Result:
        settings = self.settings
        model = settings.model_name or self.pool.first.profiles.episode_model or settings.model
        given = {
            "question": question,
            "today": now_by(self.clock).astimezone().date().isoformat(),
            "sources": [{"id": id_, "text": text} for id_, text in texts.items()],
        }
        body = ANSWER.request(given, model, settings.max_output_tokens, settings.structured_output)
        request = ProviderRequest(CHAT, b"", {}).with_fields(body)
        with self.door.room_for_a_caller():
            call = Call(request, None, is_question=True, is_withdrawn=is_withdrawn)
            return await self.door.complete(call)


def _quoted(number: int | None, piece: Piece) -> Json:
    remarks = [remark.text for remark in piece.remarks]
    return source(number, piece) | {"quote": piece.quote, "remarks": remarks}


def _may_be_sent(piece: Piece, sendable: set[str]) -> bool:
    """An outdated fact may say what its note has taken back. An agent's episode has no note."""
    notes = [piece.note, *filter(None, (remark.note for remark in piece.remarks))]
    is_local = any(note["path"] and key_of(note) not in sendable for note in notes)
    is_outdated = piece.is_outdated or any(remark.is_outdated for remark in piece.remarks)
    return not (is_local or is_outdated or piece.is_a_property)


def _outcome(result: Result, question: str, texts: dict[str, str]) -> Json:
    if isinstance(result.answer, Failure):
        return {"answer": None, "reason": result.answer.message}
    # The door lets only an answer through that follows the schema.
    said = isinstance(result.answer, Reply) and answer_in(json.loads(result.answer.body))
    sentences = json.loads(said.text)["sentences"] if said else []
    if (kept := cited(sentences, question, texts)) or not sentences:
        return {"answer": kept}
    return {"answer": None, "reason": _NOT_CITED}


def _source_text(piece: Piece) -> str:
    """With the title and the date that extraction is given too, and with no path."""
    note = piece.note
    place = " > ".join(filter(None, (note["title"] or note.get("name"), piece.under)))
    return f"{', '.join(filter(None, (place, note['date'])))}: {piece.with_remarks()}"


def _size(pieces: Sequence[Piece]) -> int:
    return sum(_FRAME + len(_source_text(piece)) for piece in pieces)


def cited(sentences: Sequence[Json], question: str, texts: Mapping[str, str]) -> list[Json]:
    """The model's sentences that cite one of `texts`, which are by their ids."""
    kept = []
    for sentence in sentences:
        ids = [id_ for id_ in dict.fromkeys(sentence["sources"]) if id_ in texts]
        if ids and (text := " ".join(sentence["text"].split())):
            known = _figures(" ".join([question, *map(texts.__getitem__, ids)]))
            is_checked = _figures(text) <= known
            kept.append({"text": text, "sources": list(map(int, ids)), "checked": is_checked})
    return kept


def _figures(text: str) -> set[str]:
    """Equal for 1,000 and 1000, for 7,50 and 7.50, and for the parts of 04.06.2025 and its ISO."""
    figures = set()
    for figure in _FIGURE.findall(text):
        parts = re.split("[.,]", figure)
        if _THOUSANDS.fullmatch(figure):
            figures.add("".join(parts))
        elif len(parts) == 3 and len(parts[-1]) == 4:
            figures.update(parts)
        else:
            figures.add(".".join(parts))
    return {figure.lstrip("0") for figure in figures}
