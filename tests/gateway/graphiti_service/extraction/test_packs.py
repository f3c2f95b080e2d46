from contextlib import suppress
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.failure import Cause, Failure, Kind
from gateway.graphiti_service.extraction.extractor import MIN_PIECE_CHARS, Note, Span
from gateway.graphiti_service.extraction.packs import Packs, PackSize, fill, size_of
from tests.support.scripted_door import BAD_OUTPUT, CUT_OFF, QUOTA, TOO_LARGE

TOO_SLOW = Failure(Kind.UNAVAILABLE, "No answer in time.", cause=Cause.TOO_SLOW)


def spans(*sizes, tag=""):
    return [Span(Note(f"{tag}{n}", "x" * size), 0, size) for n, size in enumerate(sizes)]


class Provider:
    def __init__(self, fail, load=lambda size: None):
        self.load = load
        self.fail, self.outcomes, self.answered = fail, "", []
        self.packs = Packs(PackSize(12_000, 1500, 20))

    async def ask(self, items):
        return await self.packs.ask(items, self._send)

    async def _send(self, pack):
        failure = self.fail(pack)
        self.outcomes += "F" if failure else "."
        if failure:
            raise failure.lasting(None)
        self.answered += pack
        return [], self.load(size_of(pack))


def test_packs_are_tight_and_bounded():
    assert [size_of(p) for p in fill(spans(7, 7, 5, 5, 13), 12, 20)] == [12, 12, 13]
    assert [len(p) for p in fill(spans(*[1] * 45), 12_000, 20)] == [20, 20, 5]


@given(st.text("ab .\n#。", min_size=1, max_size=30), st.integers(1, 200), st.integers(1, 900))
def test_pieces_cover_the_text_once_and_fit(pattern, repeats, size):
    [whole] = Note("", pattern * repeats).spans_outside([])

    pieces = whole.cut(size)

    assert [p.start for p in pieces] + [whole.end] == [0] + [p.end for p in pieces]
    assert all(0 < piece.size <= max(size, MIN_PIECE_CHARS) for piece in pieces)


@given(
    st.lists(st.tuples(st.integers(1, 80), st.sampled_from([" ", "\n", "\n\n"])), min_size=1),
    st.integers(1, 900),
)
def test_no_piece_ends_within_a_sentence_of_ordinary_length(fillers, size):
    sentence = "Tulodor traf Logünpra im Jahr 2024 bei der Marke Atlas."
    text = "".join(f"{sentence} {'wort ' * words}Ende.{gap}" for words, gap in fillers)
    [whole] = Note("", text).spans_outside([])

    assert sum(piece.text.count(sentence) for piece in whole.cut(size)) == len(fillers)


@pytest.mark.parametrize("count", [2, 5, 6, 11, 20])
async def test_a_bad_note_fails_three_calls_at_most_and_never_three_in_a_row(count):
    items = spans(*[100] * count)
    for bad in items:
        provider = Provider(lambda pack, bad=bad: bad in pack and BAD_OUTPUT)

        assert list(await provider.ask(items)) == [bad.note]
        assert provider.outcomes.count("F") <= 3
        assert len(provider.outcomes) <= 10
        assert "FFF" not in provider.outcomes


async def test_a_note_that_failed_spoils_no_later_pack():
    bad, *good = spans(100, 100, 100)
    provider = Provider(lambda pack: bad in pack and BAD_OUTPUT)
    await provider.ask([bad])

    await provider.ask([bad, *good])

    assert provider.outcomes == "F.F"


async def test_the_successor_of_a_model_that_was_set_aside_gets_full_packs():
    set_aside = Failure(Kind.MISCONFIGURED, "The model is set aside.")
    provider = Provider(lambda _: CUT_OFF if len(provider.outcomes) < 7 else set_aside)
    items = spans(*[1900] * 6)
    with pytest.raises(Failure, match="set aside"):
        await provider.ask(items)

    provider.fail, provider.outcomes = lambda _: None, ""
    await provider.ask(items)

    assert provider.outcomes == "."


async def test_a_shared_failure_ends_the_asking():
    provider = Provider(lambda pack: QUOTA)

    with pytest.raises(Failure):
        await provider.ask(spans(9000, 9000))
    assert provider.outcomes == "F"


@pytest.mark.parametrize("failure", [CUT_OFF, TOO_LARGE])
@pytest.mark.parametrize("size", [900, 3400, 12_000])
async def test_a_small_provider_wastes_few_requests(failure, size):
    provider = Provider(lambda pack: size_of(pack) > 4000 and failure)

    for batch in range(10):
        assert await provider.ask(spans(*[size] * (48_000 // size), tag=f"{batch}-")) == {}

    assert size_of(provider.answered) == 10 * size * (48_000 // size)
    assert provider.outcomes.count("F") < len(provider.outcomes) / 8


async def test_packs_grow_back_when_the_provider_takes_them_again():
    provider = Provider(lambda pack: not provider.outcomes and CUT_OFF)
    await provider.ask(spans(*[3000] * 40))
    provider.outcomes = "|"

    await provider.ask(spans(*[3000] * 4))

    assert provider.outcomes == "|."


async def test_a_large_providers_pause_shrinks_no_later_pack():
    no_room = Failure(Kind.QUOTA_EXHAUSTED, "Spent.", cause=Cause.TOO_LARGE)
    provider = Provider(lambda pack: not provider.outcomes and no_room)

    for _ in range(2):
        assert await provider.ask(spans(*[3000] * 4)) == {}

    assert provider.outcomes == "F..."


async def test_a_note_that_is_cut_off_at_any_size_costs_few_calls_and_shrinks_no_later_pack():
    looping, *others = spans(12_000, 12_000, 12_000)
    provider = Provider(lambda pack: pack[0].note == looping.note and CUT_OFF)

    assert list(await provider.ask([looping, *others])) == [looping.note]
    assert provider.outcomes.count("F") == 5
    provider.outcomes = ""
    await provider.ask(spans(12_000, tag="later"))
    assert provider.outcomes == "."


@pytest.mark.parametrize(("most_in_time", "timeouts"), [(8000, 1), (5000, 2)])
async def test_a_slow_model_gets_smaller_packs_at_the_next_attempt(most_in_time, timeouts):
    provider = Provider(lambda pack: size_of(pack) > most_in_time and TOO_SLOW)

    for _ in range(timeouts):
        with pytest.raises(Failure):
            await provider.ask(spans(12_000))

    assert await provider.ask(spans(12_000)) == {}
    assert size_of(provider.answered) == 12_000


async def test_a_provider_that_hangs_for_long_gets_full_packs_after_one_answer():
    provider = Provider(lambda pack: len(provider.outcomes) < 10 and TOO_SLOW)
    for _ in range(10):
        with pytest.raises(Failure):
            await provider.ask(spans(*[1000] * 12))

    await provider.ask(spans(*[1000] * 12))

    assert provider.outcomes == "F" * 10 + ".."


@pytest.mark.parametrize("fits", [2500, 5000, 9000, 30_000])
@pytest.mark.parametrize("failure", [CUT_OFF, TOO_SLOW], ids=["wordy", "slow"])
async def test_packs_settle_near_what_the_model_can_answer(fits, failure):
    """On average, the answer to `fits` characters takes the whole budget, or all the time."""
    dice, loads = Random(0), []

    def fail(pack):
        loads.append(size_of(pack) / fits * dice.uniform(0.8, 1.2))
        return loads[-1] > 1 and failure

    provider = Provider(fail, load=lambda _: loads[-1])
    for batch in range(20):
        items = spans(*(dice.randint(200, 1500) for _ in range(50)), tag=f"{batch}-")
        while items := [item for item in items if item not in provider.answered]:
            with suppress(Failure):
                await provider.ask(items)

    assert provider.outcomes.count("F") <= 4
    assert size_of(provider.answered) / len(provider.outcomes) > min(0.5 * fits, 10_000)


@pytest.mark.parametrize(("next_provider", "requests"), [("small", 4), ("large", 1)])
async def test_packs_grow_back_at_once_when_another_provider_answers(next_provider, requests):
    provider = Provider(lambda pack: None, load=lambda size: size / 4300)
    provider.packs.note_answerer("small", "model")
    await provider.ask(spans(3000))
    provider.outcomes = ""

    provider.packs.note_answerer(next_provider, "model")
    await provider.ask(spans(*[1000] * 12))

    assert len(provider.outcomes) == requests
