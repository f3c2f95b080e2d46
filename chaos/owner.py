"""The library's owner, who edits, renames and opts out while the import runs."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from itertools import cycle, product
from random import Random

from chaos.checker.evidence import Exchange, Span
from chaos.checker.markers import markers_in
from chaos.library import WAYS_TO_BE_LOCAL, Item, Kind, Library
from chaos.stories import Story

CHANGES = ("edit", "rename", "mark_private", "move_away")
Step = Callable[[], None]


class Owner:
    """Changes an item once at most: as it is first to be read, or at some other moment.

    A story goes on whenever its last text has been read.
    """

    def __init__(
        self, library: Library, size: int, stories: Iterable[Story], random: Random
    ) -> None:
        """Fills the library with `size` notes and videos that are in scope, and some others."""
        self.done: Counter[str] = Counter()
        self.posts = 0
        self.library, self._size, self._random = library, size, random
        self._when_posted: dict[Item, Step] = {}
        self._when_landed: dict[Item, Step] = {}
        self._later: list[tuple[float, Step]] = []
        self._unchanged: list[Item] = []

        for kind, leave_out in zip(Kind, cycle([library.move_away, library.mark_private])):
            leave_out(item := library.add(kind))
            item.record.opt_out = Span(0)
        library.add_refused("moderated")
        library.add_refused("plain_400")
        library.add_too_large()
        library.add_local_ones()
        pairs = list(product(CHANGES, Kind))
        rounds = min(len(pairs), size // 5)
        for change, kind in random.sample(pairs, rounds):
            item = library.add(kind, paragraphs=3)
            self._when_posted[item] = partial(self._change, change, item, " midway")
        for change in (CHANGES * size)[: max(size // 8, len(CHANGES))]:
            step = partial(self._change, change, self._add_any())
            self._later.append((random.uniform(1, size), step))
        for number, way in enumerate(random.sample(WAYS_TO_BE_LOCAL, len(WAYS_TO_BE_LOCAL))):
            is_midway, returns = divmod(number, 2)
            item = library.add(Kind.NOTE, paragraphs=3 if is_midway else 1)
            step = partial(self._make_local, item, way, returns=bool(returns))
            if is_midway:
                self._when_posted[item] = step
            else:
                self._when_landed[item] = step
        while sum(item.record.in_scope for item in library.items) < size:
            self._unchanged.append(self._add_any())
        self._stories = [library.add_story(story) for story in stories]

    def hears_of(self, exchange: Exchange) -> None:
        """Once of its request, and once of its reply."""
        with self.library.lock:
            for reading in exchange.readings:
                item = self._item_with(reading.text)
                self.posts += reading.status is None
                item.was_posted = True
                item.has_landed |= any(post.has_landed for post in reading.posts)
                if step := self._when_posted.pop(item, None):
                    step()
            for note in exchange.wholly_read:
                item = self._item_with(note["text"])
                item.is_read |= note["edited_at"][:10] == item.saved_on
                if step := self._when_landed.pop(item, None):
                    step()

    def has_edited(self, exchange: Exchange) -> bool:
        """Whether it tells the gateway of a note that has had another text."""
        return exchange.is_update and len(self._item_with(exchange.body).record.versions) > 1

    def continue_a_story(self) -> Item | None:
        with self.library.lock:
            if not (ready := [item for item in self._stories if item.is_read and item.to_come]):
                return None
            self.library.continue_story(item := self._random.choice(ready))
            self.done["edit of a story"] += 1
            return item

    def act(self, *, on_everything: bool = False) -> None:
        """Make the changes that are due."""
        with self.library.lock:
            while due := [s for s in self._later if on_everything or s[0] <= self.posts]:
                self._later.remove(due[0])
                due[0][1]()

    def keep_importer_busy(self, notes: int) -> None:
        """A fault needs episodes to strike, so write that many new notes when they run out."""
        with self.library.lock:
            fresh = [i for i in self.library.items if i.record.in_scope and not i.was_posted]
            if len(fresh) < notes:
                self._unchanged += [self._add_any() for _ in range(notes - len(fresh))]

    def forget_landings(self) -> None:
        with self.library.lock:
            for item in self.library.items:
                item.has_landed = False

    def longest_unchanged(self, fits: Callable[[Item], bool]) -> Item | None:
        """Of the notes for which no change is planned."""
        return max(filter(fits, self._unchanged), key=lambda i: len(i.paragraphs), default=None)

    def take_back(self, item: Item) -> None:
        """It stays in the vault, and is about to be named to `forget`."""
        self._unchanged.remove(item)
        item.record.opt_out, item.record.is_taken_back = Span(time.time()), True
        self.done["forget"] += 1

    def edit(self, item: Item) -> None:
        """Out of turn. A note that is long enough to be known again is renamed as well."""
        with self.library.lock:
            self._unchanged.remove(item)
            self._change("edit", item)
            if len(item.paragraphs) > 2 and item.kind is Kind.NOTE:
                self._change("rename", item, " with an edit")

    def make_local(self, item: Item) -> None:
        """Out of turn, and for good."""
        with self.library.lock:
            self._unchanged.remove(item)
            self._make_local(item, self._random.choice(WAYS_TO_BE_LOCAL), returns=False)

    @property
    def awaits_posts(self) -> bool:
        return bool(self._when_posted or self._when_landed) or any(
            item.to_come for item in self._stories
        )

    def _item_with(self, text: str) -> Item:
        found = markers_in(text)[0]
        return next(item for item in self.library.items if found in item.record.markers)

    def _add_any(self) -> Item:
        [kind] = self._random.choices(list(Kind), weights=(6, 2, 2))
        [paragraphs] = self._random.choices((1, 3, 5), weights=(46, 3, 1))
        return self.library.add(kind, paragraphs)

    def _change(self, change: str, item: Item, remark: str = "") -> None:
        getattr(self.library, change)(item)
        self.done[change + remark] += 1
        if item.record.opt_out and self._random.random() < 0.3:
            self._plan_return(item)

    def _make_local(self, item: Item, way: str, *, returns: bool) -> None:
        self.library.make_local(item, way)
        self.done[f"make_local by {way}"] += 1
        if returns:
            self._plan_return(item)

    def _plan_return(self, item: Item) -> None:
        when = self.posts + self._random.uniform(1, self._size / 4)
        self._later.append((when, partial(self._opt_in_again, item)))

    def _opt_in_again(self, item: Item) -> None:
        self.library.opt_in_again(item)
        self.done["opt_in_again"] += 1
