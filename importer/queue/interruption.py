"""The batch that a kill or a global failure stopped.

It goes first and is cut the same way, so that the gateway's journal still fits its calls. If it
keeps meeting outages, its text may be their cause; a probe, which is one other record, tells.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

from importer.queue.records import Record

OUTAGES_BEFORE_PROBE = 3


@dataclass(frozen=True)
class Interrupted:
    record_ids: Sequence[int] = ()
    outages: int = 0  # in a row, during the batch's own post
    probes: int = 0  # those that met an outage too
    probe_landed: bool = False

    def __bool__(self) -> bool:
        return bool(self.record_ids)

    @property
    def needs_probe(self) -> bool:
        return self.outages >= OUTAGES_BEFORE_PROBE and not self.probe_landed

    @property
    def is_at_fault(self) -> bool:
        """Several records get one more try after the probe, since sending them singly is costly."""
        tried_again = self.outages > OUTAGES_BEFORE_PROBE
        return self.probe_landed and (len(self.record_ids) == 1 or tried_again)

    def including(self, record_ids: Sequence[int]) -> Self:
        return replace(self, record_ids=list(dict.fromkeys([*record_ids, *self.record_ids])))

    def without(self, record_ids: Collection[int]) -> "Interrupted":
        left = [record_id for record_id in self.record_ids if record_id not in record_ids]
        return replace(self, record_ids=left) if left else Interrupted()

    def after_outage(self, *, in_probe: bool) -> Self:
        """If the probe fails too, the outage is general and the batch is not to blame."""
        if in_probe:
            return replace(self, outages=0, probes=self.probes + 1)
        return replace(self, outages=self.outages + 1)

    def after_landed_probe(self) -> Self:
        return replace(self, outages=OUTAGES_BEFORE_PROBE, probe_landed=True)

    def probe_among(self, due: Sequence[Record]) -> Record | None:
        """A small record from outside the batch, else one of several in it; another each time."""
        others = [record for record in due if record.id not in self.record_ids]
        candidates = others or (due if len(due) > 1 else ())
        by_size = sorted(candidates, key=lambda record: (record.has_failed, record.size, record.id))
        return by_size[self.probes % len(by_size)] if by_size else None
