"""Which episodes share a post. Each batch costs a judging request, so it is filled in order."""

from collections.abc import Collection
from dataclasses import dataclass, field

from importer.documents.parts import Part
from importer.queue.records import Record


@dataclass
class Batch:
    max_episodes: int
    max_chars: int
    interrupted: Collection[int] = ()  # the ids of the records whose batch is to be repeated
    parts: list[Part] = field(default_factory=list)
    is_full: bool = False
    _chars: int = 0
    _is_repeat: bool = False

    def has_room_for(self, record: Record, episode_chars: int) -> bool:
        """As far as the record tells, so that a note is not read and frozen in vain."""
        if not self.parts:
            return True
        is_one_part = not (record.frozen or record.is_edit) and record.size <= episode_chars
        too_long = is_one_part and self._chars + record.size > self.max_chars
        is_foreign = self._is_repeat and record.id not in self.interrupted
        return not (self.is_full or too_long or is_foreign)

    def add(self, record: Record, part: Part) -> bool:
        """False if the part must wait for a later batch. The first one always fits."""
        is_repeat = part.sent and record.id in self.interrupted
        if not self.parts:
            self._is_repeat = is_repeat
        elif self._is_repeat and not is_repeat:
            return False
        elif self.is_full or self._chars + part.new_chars > self.max_chars:
            self.is_full = True
            return False
        self.parts.append(part)
        self._chars += part.new_chars
        self.is_full = len(self.parts) >= self.max_episodes or (record.singly and part.sent)
        return True
