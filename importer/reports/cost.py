"""What the backlog will cost: a model of the pipeline, scaled to what its posts have cost."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from importer.client.replies import MAX_BATCH_EPISODES
from importer.queue.runs import Post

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
LEAN_TOKENS_PER_CHAR = 1.7
GRAPHITI_TOKENS_PER_CHAR = 0.6


class Work(NamedTuple):
    episodes: int
    chars: float


class Cost(NamedTuple):
    calls: float
    tokens: float
    seconds: float
    measured: bool
    calls_per_episode: float = 0  # so far, or of a typical note


TYPICAL_NOTES = Work(episodes=100, chars=300_000)
Model = Callable[[Work], float]  # the calls that it expects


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
    tokens = _tokens(backlog, calls, batches)
    if not samples:
        return Cost(calls, tokens, 0, False, model(TYPICAL_NOTES) / TYPICAL_NOTES.episodes)

    expected = sum(posted(work) for work, _ in samples)
    if counted := [(work, cost) for work, cost in samples if cost.tokens]:
        expected_tokens = sum(_tokens(work, posted(work), batches) for work, _ in counted)
        tokens *= sum(cost.tokens for _, cost in counted) / expected_tokens
    spent = sum(cost.calls for _, cost in samples)
    seconds = sum(cost.seconds for _, cost in samples)
    each = spent / sum(work.episodes for work, _ in samples)
    return Cost(calls * spent / expected, tokens, calls * seconds / expected, True, each)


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
    batches = math.ceil(max(by_size, work.episodes / MAX_BATCH_EPISODES))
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


def _tokens(work: Work, calls: float, is_lean: bool) -> float:
    per_char = LEAN_TOKENS_PER_CHAR if is_lean else GRAPHITI_TOKENS_PER_CHAR
    return calls * PROMPT_TOKENS + work.chars * per_char
