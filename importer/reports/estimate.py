"""What the backlog will cost, and when it will be through.

The cost comes from a model of the pipeline, scaled to what the last posts have cost. It is then
spread over what the providers allow together.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from importer.client.replies import Health, Limits, ProviderQuota
from importer.config import Config
from importer.queue.records import Post, Record
from importer.queue.store import PartCounts, Store
from shared.wire import MAX_BATCH

DAY_SECONDS = 86_400
_HORIZON_SECONDS = 100 * 365 * DAY_SECONDS
USUAL_DAY_QUOTAS = (50, 1_000)  # OpenRouter's, for free models
SECTION_CHARS = 2_000

# Lean extraction: the characters of text for each extraction request and each judging request.
PACK_CHARS = 9_000
JUDGED_CHARS = 20_000
BATCH_FILL = 0.9
# Graphiti's pipeline: some calls for each episode, and more for each fact in its text. The first
# density makes ten calls for a typical note; the others are used if they fit the posts far better.
CALLS_PER_EPISODE = 6
CHARS_PER_CALL = (750, 100, 3_000, math.inf)
PROMPT_TOKENS = 1_000
# In and out. A lean answer is over twice as long as its note, and the judge reads much of it again.
LEAN_TOKENS_PER_CHAR = (1.0, 0.7)
GRAPHITI_TOKENS_PER_CHAR = (0.5, 0.1)


class Work(NamedTuple):
    episodes: int
    chars: float


class Cost(NamedTuple):
    calls: float
    tokens: float
    seconds: float
    measured: bool
    calls_per_episode: float = 0  # so far, or of a typical note
    output_share: float = 0  # of the tokens


@dataclass(frozen=True)
class Estimate:
    episodes: int
    calls_per_episode: float
    measured: bool
    calls: int
    tokens_in: int
    tokens_out: int
    days: dict[int, int]  # by requests a day
    finish_at: float | None  # None: unknown


TYPICAL_NOTES = Work(episodes=100, chars=300_000)
Model = Callable[[Work], float]  # the calls that it expects


def estimate_queue(
    config: Config, store: Store, records: Iterable[Record], health: Health | None, now: float
) -> Estimate:
    """Without `health`, it goes by what the gateway said last, or else by the bundled service."""
    pending, parts = [record for record in records if record.is_pending], store.part_counts()
    unread = [_unread(r, parts[r.id], config.episode_chars) for r in pending]
    backlog = Work(sum(work.episodes for work in unread), sum(work.chars for work in unread))
    batches = health.batches if health and health.graphiti else store.recall("batches") is not False
    cost = cost_of(backlog, store.posts(), config.batch_chars if batches else None)
    last_due = max((record.next_attempt_at or 0 for record in pending), default=0)
    if health:
        quotas, paused_for = known_quotas(health), health.retry_after or 0
    else:
        remembered = store.recall("limits")
        quotas, paused_for = Limits(**remembered).providers if remembered else [], 0
    return estimate(backlog.episodes, cost, quotas, now, paused_for, last_due)


def _unread(record: Record, parts: PartCounts, episode_chars: int) -> Work:
    """Exact once the gateway has the note's text. Until then, an edit is taken for one section."""
    if episodes := parts.total - parts.landed:
        return Work(episodes, record.unread_chars or record.size * episodes / parts.total)
    chars = min(record.size, SECTION_CHARS) if record.is_edit else record.size
    return Work(math.ceil(chars / episode_chars) or 1, chars)


def cost_of(backlog: Work, posts: Sequence[Post], batch_chars: int | None) -> Cost:
    """`batch_chars` is None if the service takes no batches."""
    batches = batch_chars is not None
    usual_size = backlog.chars / max(backlog.episodes, 1)
    samples = list(_samples([post for post in posts if post.batches == batches], usual_size))
    if batch_chars is None:
        model = posted = _best_single_model(samples)
    else:
        model, posted = partial(_batch_calls, batch_chars), partial(_batch_calls, math.inf)
    calls = model(backlog)
    tokens_in, tokens_out = _tokens(backlog, calls, batches)
    tokens = tokens_in + tokens_out
    output_share = tokens_out / max(tokens, 1)
    if not samples:
        each = model(TYPICAL_NOTES) / TYPICAL_NOTES.episodes
        return Cost(calls, tokens, 0, False, each, output_share)

    expected = sum(posted(work) for work, _ in samples)
    if counted := [(work, cost) for work, cost in samples if cost.tokens]:
        expected_tokens = sum(sum(_tokens(work, posted(work), batches)) for work, _ in counted)
        tokens *= sum(cost.tokens for _, cost in counted) / expected_tokens
    spent = sum(cost.calls for _, cost in samples)
    seconds = sum(cost.seconds for _, cost in samples)
    each = spent / sum(work.episodes for work, _ in samples)
    scale = calls / expected
    return Cost(spent * scale, tokens, seconds * scale, True, each, output_share)


def _samples(posts: Sequence[Post], usual_size: float) -> Iterator[tuple[Work, Cost]]:
    """A post that landed nothing counts towards the next that did, which reuses its answers."""
    calls = tokens = seconds = 0.0
    for post in posts:
        calls += post.provider_calls
        tokens += post.provider_tokens
        seconds += post.duration_s
        if post.landed:
            work = Work(post.landed, post.chars or post.landed * usual_size)
            yield work, Cost(calls, tokens, seconds, measured=True)
            calls = tokens = seconds = 0.0


def _batch_calls(batch_chars: float, work: Work) -> float:
    """Each batch takes at least one request to extract and one to judge."""
    by_size = min(work.chars / (batch_chars * BATCH_FILL), work.episodes)
    batches = math.ceil(max(by_size, work.episodes / MAX_BATCH))
    return max(batches, work.chars / PACK_CHARS) + max(batches, work.chars / JUDGED_CHARS)


def _single_calls(chars_per_call: float, work: Work) -> float:
    return work.episodes * CALLS_PER_EPISODE + work.chars / chars_per_call


def _best_single_model(samples: Sequence[tuple[Work, Cost]]) -> Model:
    def error(model: Model) -> float:
        scale = sum(cost.calls for _, cost in samples) / sum(model(work) for work, _ in samples)
        return sum((cost.calls - scale * model(work)) ** 2 for work, cost in samples)

    models = [partial(_single_calls, chars) for chars in CHARS_PER_CALL]
    if not samples:
        return models[0]
    best = min(models, key=error)
    return best if error(best) + 1 < error(models[0]) / 2 else models[0]


def _tokens(work: Work, calls: float, is_lean: bool) -> tuple[float, float]:
    read, written = LEAN_TOKENS_PER_CHAR if is_lean else GRAPHITI_TOKENS_PER_CHAR
    return calls * PROMPT_TOKENS + work.chars * read, work.chars * written


def known_quotas(health: Health) -> list[ProviderQuota]:
    """The quotas to count on. One that is used up, but of unknown size, supports no date."""
    obstacle, quotas = health.obstacle(), health.limits.providers
    if obstacle and obstacle.needs_person:
        return []
    used_up = health.providers_blocked_by("quota_exhausted")
    return [q for q in quotas if q.name not in used_up or q.calls_per_day or q.tokens_per_day]


def estimate(
    episodes: int,
    cost: Cost,
    quotas: Sequence[ProviderQuota],
    now: float,
    paused_for: float = 0,
    last_due: float = 0,
) -> Estimate:
    """`last_due` is when the last record's turn comes, after gathering or a failure."""
    calls, start = math.ceil(round(cost.calls, 6)), now + paused_for
    tokens_per_call = max(cost.tokens / max(cost.calls, 1), 1)

    def is_enough(seconds: int) -> bool:
        allowed = (_calls_allowed(q, tokens_per_call, now, start, start + seconds) for q in quotas)
        return sum(allowed) >= calls

    finish_at = None
    if episodes and quotas and is_enough(_HORIZON_SECONDS):
        seconds = bisect_left(range(_HORIZON_SECONDS), True, key=is_enough)
        duration = max(seconds, cost.seconds)
        finish_at = max(start + duration, last_due + cost.seconds / episodes)
    daily = [quota.calls_per_day or 0 for quota in quotas]
    day_quotas = [sum(daily)] if daily and all(daily) else USUAL_DAY_QUOTAS
    return Estimate(
        episodes=episodes,
        calls_per_episode=round(cost.calls / episodes if episodes else cost.calls_per_episode, 2),
        measured=cost.measured,
        calls=calls,
        tokens_in=round(cost.tokens * (1 - cost.output_share)),
        tokens_out=round(cost.tokens * cost.output_share),
        days={quota: math.ceil(calls / quota) for quota in day_quotas},
        finish_at=finish_at,
    )


def _calls_allowed(
    quota: ProviderQuota, tokens_per_call: float, now: float, start: float, end: float
) -> float:
    """How many calls a provider takes between `start` and `end`."""

    def tighter(calls: float | None, tokens: int | None) -> float:
        by_tokens = math.inf if tokens is None else tokens / tokens_per_call
        return min(math.inf if calls is None else calls, by_tokens)

    a_minute = tighter(60 * quota.calls / quota.window_seconds, quota.tokens_per_minute)
    a_day = min(tighter(quota.calls_per_day, quota.tokens_per_day), a_minute * 24 * 60)
    today = min(tighter(quota.calls_left_today, quota.tokens_left_today), a_day)
    # Most providers' days end at midnight UTC.
    renewal = max(quota.renews_at or (now // DAY_SECONDS + 1) * DAY_SECONDS, start)
    days, rest = divmod(max(end - renewal, 0), DAY_SECONDS)
    before_renewal = min(today, a_minute * (min(end, renewal) - start) / 60)
    return before_renewal + days * a_day + min(a_day, a_minute * rest / 60)
