"""Asks about many notes in few requests, and splits a request that fails until the cause is alone.

Extraction and judging both work this way. An item is a stretch of a note's text, or a question.
"""

import math
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Generic, Protocol, Self, TypeVar

from gateway.failure import Cause, Failure, Kind

# Packs aim at this share of the output budget and of the time limit, since answers vary.
AIMED_LOAD = 0.7
HIGHEST_LOAD = 0.9
REMEMBERED_ANSWERS = 8
SHRINK = 0.6
GROW = 1.5

# A model that runs into a loop on one note is cut off at any size.
MAX_CUTS_OF_A_NOTE = 4


class PackSize:
    """How much to ask at once, by how long the model's answers are and how fast it writes them.

    A size is in the items' own unit. A load is the share of its limits that an answer took.
    """

    def __init__(self, full: int, least: int, max_items: int) -> None:
        self.max_items = max_items
        self.ceiling = math.inf
        """A size below that of a pack that was refused or cut off. It slowly grows back."""
        self._full = full
        self._least = least
        self._at_full_load: deque[float] = deque(maxlen=REMEMBERED_ANSWERS)
        self._in_time = math.inf
        self._answers = 0

    @property
    def aim(self) -> int:
        """The size that a new pack is filled to."""
        return int(min(self._full, self._at_load(AIMED_LOAD)))

    @property
    def most(self) -> float:
        """The size above which a pack that is filled already, or one large item, is split."""
        return self._at_load(HIGHEST_LOAD)

    def _at_load(self, load: float) -> float:
        shown = min(self._at_full_load, default=math.inf) * load
        return max(self._least, min(shown, self.ceiling, self._in_time))

    def note_answer(self, size: int, load: float | None) -> None:
        # The load of a small pack is mostly waiting and thinking, which do not grow with it.
        if size >= self.aim / 4:
            self._in_time = math.inf
            if load is not None:
                self._at_full_load.append(size / load if load else math.inf)
        self._answers += 1
        if self._answers % REMEMBERED_ANSWERS == 0:
            self.ceiling *= GROW

    def note_too_long(self, size: int) -> None:
        if size > self._least:  # for a smaller pack, the notes are to blame and not the size
            self.ceiling = min(self.ceiling, size * SHRINK)
            self._answers = 0

    def forget(self) -> None:
        self.ceiling = self._in_time = math.inf
        self._at_full_load.clear()

    def note_timeout(self, size: int) -> None:
        """It may be an outage instead, so this holds only until an answer shows the speed."""
        self._in_time = min(self._in_time, size * SHRINK)


class Item(Protocol):
    @property
    def note(self) -> str: ...

    @property
    def size(self) -> int: ...

    def cut(self, size: int) -> Sequence[Self]:
        """Pieces of at most that size, as far as it can be cut."""


ItemT = TypeVar("ItemT", bound=Item)
Send = Callable[[list[ItemT]], Awaitable[tuple[list[ItemT], float | None]]]
"""Asks about a pack and keeps the answer.

Returns the items left out, which are never all, and the answer's load.
"""


def size_of(pack: Iterable[Item]) -> int:
    return sum(item.size for item in pack)


def notes_of(pack: Iterable[Item]) -> list[str]:
    return list(dict.fromkeys(item.note for item in pack))


def fill(items: Sequence[ItemT], size: int, max_items: int) -> list[list[ItemT]]:
    """First fit, largest first. An item that is larger than `size` gets a pack of its own."""
    packs: list[list[ItemT]] = []
    for item in sorted(items, key=lambda item: -item.size):
        fitting = (p for p in packs if len(p) < max_items and size_of(p) + item.size <= size)
        if pack := next(fitting, None):
            pack.append(item)
        else:
            packs.append([item])
    place = {id(item): index for index, item in enumerate(items)}
    in_order = [sorted(pack, key=lambda item: place[id(item)]) for pack in packs]
    return sorted(in_order, key=lambda pack: place[id(pack[0])])


def divide(pack: Sequence[ItemT], parts: int) -> list[list[ItemT]]:
    """Into parts with about as many notes each."""
    notes = notes_of(pack)
    part_of = {note: index * parts // len(notes) for index, note in enumerate(notes)}
    return [[item for item in pack if part_of[item.note] == part] for part in range(parts)]


def narrow_down(pack: Sequence[ItemT]) -> list[list[ItemT]]:
    """Up to five notes go singly, and more in groups: of 25, the bad one is alone in two steps."""
    count = len(notes_of(pack))
    return divide(pack, count if count <= 5 else math.ceil(math.sqrt(count)))


class _Round(Generic[ItemT]):
    """The packs that are still to be sent, and what becomes of one that fails.

    A failed pack is retried last, since several failures in a row make the gateway blame the model.
    """

    def __init__(self, items: list[ItemT], size: PackSize) -> None:
        self.queue: deque[list[ItemT]] = deque()
        self._unpacked = items
        self.failures: dict[str, Failure] = {}
        self._size = size
        self._ceiling_before = size.ceiling
        self._cuts: Counter[str] = Counter()
        self._limits: dict[str, int] = {}  # for notes that were too long alone

    def next_pack(self) -> list[ItemT] | None:
        while self._unpacked or self.queue:
            waiting = self._fill_one() if self._unpacked else self.queue.popleft()
            if pack := [item for item in waiting if item.note not in self.failures]:
                first, *rest = self._refit(pack)
                self.queue.extendleft(reversed(rest))
                return first
        return None

    def _fill_one(self) -> list[ItemT]:
        """As late as possible, since each answer changes the size."""
        pack = fill(self._unpacked, self._size.aim, self._size.max_items)[0]
        taken = set(map(id, pack))
        self._unpacked = [item for item in self._unpacked if id(item) not in taken]
        return pack

    def refused(self, pack: list[ItemT], failure: Failure) -> None:
        if len(notes_of(pack)) == 1:
            self.failures[pack[0].note] = failure
        else:
            self.queue.extend(narrow_down(pack))

    def too_long(self, pack: list[ItemT], failure: Failure) -> None:
        if not failure.is_global:  # else a larger provider is only pausing, so keep the size
            self._size.note_too_long(size_of(pack))
        note, *others = notes_of(pack)
        if others:
            self.queue.extend(divide(pack, 2))
            return
        self._cuts[note] += 1
        self._limits[note] = math.ceil(size_of(pack) * SHRINK)
        if self._cuts[note] <= MAX_CUTS_OF_A_NOTE and len(self._refit(pack)) > 1:
            self.queue.append(pack)
        else:
            self.failures[note] = failure
            self._size.ceiling = self._ceiling_before  # the size was not the cause

    def _refit(self, pack: list[ItemT]) -> list[list[ItemT]]:
        """A large item goes whole, unless the answers so far speak against that."""
        own_limit = self._limits.get(pack[0].note, math.inf)
        most = min(self._size.most, own_limit)
        if size_of(pack) <= most:
            return [pack]
        aim = int(min(self._size.aim, own_limit))
        pieces = [
            piece for item in pack for piece in (item.cut(aim) if item.size > most else [item])
        ]
        return fill(pieces, aim, self._size.max_items)


class Packs(Generic[ItemT]):
    def __init__(self, size: PackSize) -> None:
        self.answers = 0
        self._size = size
        self._suspects: set[str] = set()  # notes that have failed alone, and now go alone
        self._answerer: tuple[str | None, str] | None = None

    def note_answerer(self, provider: str | None, model: str) -> None:
        """The size that was learned is of no use once another provider or model answers."""
        if self._answerer not in (None, (provider, model)):
            self._size.forget()
        self._answerer = provider, model

    async def ask(self, items: Sequence[ItemT], send: Send[ItemT]) -> dict[str, Failure]:
        """Returns the notes that failed on their own. A failure that all share is raised."""
        trusted = [item for item in items if item.note not in self._suspects]
        suspects = [item for item in items if item.note in self._suspects]
        work = _Round(trusted, self._size)
        for own in divide(suspects, len(notes_of(suspects))):
            work.queue.extend(fill(own, self._size.aim, self._size.max_items))
        while pack := work.next_pack():
            try:
                left_out, load = await send(pack)
            except Failure as failure:
                # Even in a pause: a smaller provider of the pool may have room for less.
                if failure.cause in (Cause.CUT_OFF, Cause.TOO_LARGE):
                    work.too_long(pack, failure)
                elif failure.may_be_caused_by_record:
                    work.refused(pack, failure)
                else:
                    if failure.cause is Cause.TOO_SLOW:
                        self._size.note_timeout(size_of(pack))
                    if failure.kind is Kind.MISCONFIGURED:  # the model was at fault, and will go
                        self._size.forget()
                        self._suspects.clear()
                    raise
                self._suspects.update(work.failures)
            else:
                self.answers += 1
                self._size.note_answer(size_of(pack) - size_of(left_out), load)
                work.queue.append(left_out)
        self._suspects -= set(notes_of(items)) - work.failures.keys()
        return work.failures
