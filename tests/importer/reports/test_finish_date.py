"""Imports of many days, by the real runner and queue, through a simulated pool of providers."""

import random
from dataclasses import dataclass
from typing import NamedTuple

import pytest

from importer.client.replies import Health, Limits, ProviderQuota
from importer.queue.records import Post
from importer.reports.status import status
from shared.wire import Episode, Progress, Reading, Result
from tests.importer.desk import Desk, prose

DAY = 86_400


@dataclass
class SimulatedProvider:
    calls_per_day: int
    tokens_per_day: int | None = None
    pack_chars: int = 12_000
    calls: int = 0
    tokens: int = 0

    def has_room(self):
        return self.calls < self.calls_per_day and self.tokens < (self.tokens_per_day or 1e12)

    def quota(self):
        return ProviderQuota(
            calls=12,
            window_seconds=60,
            calls_per_day=self.calls_per_day,
            calls_left_today=self.calls_per_day - self.calls,
            tokens_per_day=self.tokens_per_day,
            tokens_left_today=self.tokens_per_day and max(self.tokens_per_day - self.tokens, 0),
        )


class Part(NamedTuple):
    note: str
    label: str
    chars: int


def parts_of(note):
    pieces = [note.text[n : n + 12_000] for n in range(0, len(note.text), 12_000)]
    return [Part(note.key, f"{n}/{len(pieces)}", len(p)) for n, p in enumerate(pieces, start=1)]


class SimulatedGateway:
    """Lean extraction packs whole episodes; the other pipeline's calls grow with the text."""

    def __init__(self, clock, providers, *, lean):
        self.clock, self.providers, self.lean = clock, providers, lean
        self.answered, self.landed = set(), set()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def next_day(self):
        self.clock.sleep(DAY - self.clock.now() % DAY)
        for provider in self.providers:
            provider.calls = provider.tokens = 0

    def provider(self):
        return next((provider for provider in self.providers if provider.has_room()), None)

    def health(self):
        quotas, paused = [provider.quota() for provider in self.providers], not self.provider()
        return Health(
            ready=True,
            neo4j=False,  # so that the graph is not compared with the queue
            batches=self.lean,
            provider_rate_limited=paused,
            paused_until=None,
            blocked_by="quota_exhausted" if paused else None,
            retry_after=DAY - self.clock.now() % DAY if paused else None,
            limits=Limits(calls=12 * len(quotas), window_seconds=60, providers=quotas),
        )

    def report(self, _):
        pass

    def post(self, reply, *_):
        return reply(unmatched={})

    def put_note(self, note):
        parts = parts_of(note)
        uuids = {part: "uuid" for part in parts if part in self.landed}
        return Progress(
            episodes=[
                Episode(import_key=p.note, label=p.label, group_id="notes", uuid=uuids.get(p))
                for p in parts
            ],
            unread_chars=sum(part.chars for part in parts if part not in uuids),
        )

    def read(self, batch):
        sent = []
        for part in (p for note in batch.notes for p in parts_of(note) if p not in self.landed):
            if sent and sum(p.chars for p in [*sent, part]) > batch.max_chars:
                break
            sent.append(part)
        replies = dict(self._post(sent[: batch.max_episodes]))
        return [
            Reading(
                **dict(self.put_note(note)),
                results=[
                    Result(label=part.label, chars=part.chars, reply=reply)
                    for part, reply in replies.items()
                    if part.note == note.key
                ],
            )
            for note in batch.notes
        ]

    def _post(self, parts):
        pieces = [(p, n, size) for p in parts for n, size in enumerate(self._sizes(p.chars))]
        pieces = [piece for piece in pieces if piece not in self.answered]
        needs_judging, calls, tokens = self.lean, 0, 0
        while (pieces or needs_judging) and (provider := self.provider()):
            pack, needs_judging = pieces[:1], needs_judging and bool(pieces)
            for piece in pieces[1:] if self.lean else ():
                if sum(size for *_, size in [*pack, piece]) > provider.pack_chars:
                    break
                pack.append(piece)
            del pieces[: len(pack)]
            self.answered.update(pack)
            used = 700 + sum(size for *_, size in pack) // 2 if pack else 3_500
            provider.calls, provider.tokens = provider.calls + 1, provider.tokens + used
            calls, tokens = calls + 1, tokens + used
        self.clock.sleep(calls * 0.01)
        costs = [{"provider_calls": calls, "provider_tokens": tokens}] + [{}] * (len(parts) - 1)
        if pieces or needs_judging:
            error = {"class": "quota_exhausted", "message": "", "scope": "global"}
            outcome = {"status": 429, "error": error}
        else:
            self.landed.update(parts)
            outcome = {"status": 201, "episode_uuid": "uuid"}
        return zip(parts, (outcome | cost for cost in costs), strict=True)

    def _sizes(self, chars):
        return [chars] if self.lean else [chars // 4] * (4 + chars // 400)


def one():
    return [SimulatedProvider(50)]


def three():
    tokens_bind = SimulatedProvider(1_000, tokens_per_day=100_000, pack_chars=6_000)
    return [SimulatedProvider(20), tokens_bind, SimulatedProvider(10)]


def large():
    return [SimulatedProvider(300)]


@pytest.mark.parametrize(
    ("pool", "lean"), [(one, True), (three, True), (large, False)], ids=["one", "three", "graphiti"]
)
def test_the_estimate_after_the_first_day_is_within_a_quarter_of_the_outcome(tmp_path, pool, lean):
    desk, dice = Desk(tmp_path), random.Random(0)
    gateway = SimulatedGateway(desk.clock, pool(), lean=lean)
    desk.connect = lambda _: gateway
    # The short notes come first, and say little about the long ones.
    for n in range(184 if lean else 40):
        desk.write(f"a/{n}.md", prose(f"N{n}", 3 + int(dice.lognormvariate(3.8, 0.9))))
    for n in range(150 if lean else 30):
        desk.write(f"b/{n}.md", prose(f"V{n}", dice.randint(200, 900)))
    with desk.own_queue() as store:  # what the last release measured
        for _ in range(100 * lean):
            store.add_post(Post(16, 0, 80, landed=1, chars=0, batches=False))

    desk.run()
    asked_at = desk.clock.now()
    with desk.read_queue() as store:
        report = status(desk.config, store, gateway.health(), asked_at, run_active=False)
    while desk.run().outcome != "finished":
        gateway.next_day()
    estimated, actual = report["estimate"]["finish_at"] - asked_at, desk.clock.now() - asked_at
    print(f"estimated {estimated / DAY:.1f} days, took {actual / DAY:.1f}")
    assert actual > 5 * DAY
    assert estimated == pytest.approx(actual, rel=0.25)
