"""Reads a block in its context, as a model does. The same words can so state different facts.

These forms are read, and every other sentence gives the fact of `gateway.local.simulated_model`:

    ## Cancelled                  The status of Netflix reads Cancelled.
    - Netflix

        An item with no full stop, under a heading or a parent item that is one of `LABELS`. The
        nearest label counts, and may end in a colon. A note's title is no label.

    - [ ] Renew passport          The status of Renew passport reads open.
    - [x] Renew passport          The status of Renew passport reads done.

        A task, under any label or none.

    | Host  | Memory | Site |     The Memory of Atlas reads 16 GB.
    |-------|--------|------|     The Site of Atlas reads Graz.
    | Atlas | 16 GB  | Graz |

        One fact for each filled cell after the first.

    Atlas is old. It has 16 GB.   Atlas is old.
                                  Atlas has 16 GB.

        One of `PRONOUNS` that opens an amount or a place stands for the source of the fact of the
        sentence before it.

    Atlas runs at Netcup.         Atlas runs at Netcup, owing to ecirp.
    The reason is the price.

        A sentence that opens with one of `REASONS` gives no fact. Its words join the fact before
        it, spelt backwards, which stands in for other words. The quote is the first sentence alone.

Two facts contradict if they give one thing different values for its status, for one column, or for
one amount or place. Struck words say nothing. A sentence's neighbours are those of its own block,
so a fact depends on nothing but that block and what it stands under.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gateway.local.simulated_model import Sentence, plain, read_fact, sentences_in, words
from shared.markdown import Block, Kind, blocks_of

LABELS = ("Active", "Paused", "Cancelled", "I own", "I sold", "Aktiv", "Pausiert", "Gekündigt")
PRONOUNS = ("It", "He", "She", "Es", "Er", "Sie")
REASONS = ("The reason is ", "Der Grund ist ")
_END_MARKS = ".!?:;, "


def read_in_context(text: str) -> list[Sentence]:
    return list(dict.fromkeys(said for block in blocks_of(text) for said in _read(block)))


def _read(block: Block) -> Iterator[Sentence]:
    if block.kind is Kind.ROW:
        yield from _cells(block)
    elif said := list(sentences_in(block)):
        if status := _status(block):
            first = said.pop(0)
            yield _property(first.quote, "status", first.text.rstrip(_END_MARKS), status)
        yield from _with_neighbours(said)


def _property(quote: str, name: str, subject: str, value: str) -> Sentence:
    return Sentence(quote, f"The {name} of {subject} reads {value}.")


def _cells(row: Block) -> Iterator[Sentence]:
    subject, *values = map(plain, row.text.split("|"))
    _, *heads = map(plain, row.under[-1].text.split("|"))
    for head, value in zip(heads, values, strict=False):
        if subject and head and value:
            yield _property(row.text, head, subject, value)


def _status(block: Block) -> str | None:
    if block.done is not None:
        return "done" if block.done else "open"
    if block.kind is not Kind.ITEM or not block.sentences[0].is_fragment or _label(block):
        return None
    return next(filter(None, map(_label, reversed(block.under))), None)


def _label(block: Block) -> str | None:
    said = block.text.rstrip(": ").casefold()
    return next((label for label in LABELS if label.casefold() == said), None)


def _with_neighbours(sentences: Sequence[Sentence]) -> list[Sentence]:
    read: list[Sentence] = []
    for sentence in sentences:
        if not (read and (before := read_fact(read[-1].text))):
            read.append(sentence)
        elif sentence.text.startswith(REASONS):
            read[-1] = _with_reason(read[-1], sentence)
        else:
            read.append(_with_name(sentence, before.source))
    return read


def _with_reason(sentence: Sentence, reason: Sentence) -> Sentence:
    given = reason.text.split(maxsplit=3)[-1]
    other_words = " ".join(word[::-1] for word in words(given) if word.isalpha())
    return replace(sentence, text=f"{sentence.text.rstrip(_END_MARKS)}, owing to {other_words}.")


def _with_name(sentence: Sentence, name: str) -> Sentence:
    opening, _, rest = sentence.text.partition(" ")
    named = replace(sentence, text=f"{name} {rest}")
    fact = read_fact(named.text) if opening in PRONOUNS else None
    return named if fact and fact.value else sentence
