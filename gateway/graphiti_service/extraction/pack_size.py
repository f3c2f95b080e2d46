"""How much to ask at once, by how long the model's answers are and how fast it writes them."""

import math
from collections import deque

# Packs aim at this share of the output budget and of the time limit, since answers vary.
AIMED_LOAD = 0.7
HIGHEST_LOAD = 0.9
REMEMBERED_ANSWERS = 8
SHRINK = 0.6
GROW = 1.5


class PackSize:
    """A size is in the items' own unit. A load is the share of its limits that an answer took."""

    def __init__(self, full: int, least: int) -> None:
        self.ceiling = math.inf
        """Below a pack that was refused or cut off. It slowly grows back."""
        self._full = full
        self._least = least
        self._at_full_load: deque[float] = deque(maxlen=REMEMBERED_ANSWERS)
        self._in_time = math.inf
        self._answers = 0

    @property
    def aim(self) -> int:
        """What a pack is filled to."""
        return int(min(self._full, self._at_load(AIMED_LOAD)))

    @property
    def most(self) -> float:
        """Up to this, a pack that is filled already, or one large item, goes as it is."""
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
        if size > self._least:  # else it says more about the notes than about the provider
            self.ceiling = min(self.ceiling, size * SHRINK)
            self._answers = 0

    def note_timeout(self, size: int) -> None:
        """It may be an outage instead, so this holds only until an answer shows the speed."""
        self._in_time = min(self._in_time, size * SHRINK)
