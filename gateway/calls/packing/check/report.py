"""Says what the rounds show."""

from collections import Counter
from dataclasses import dataclass

from gateway.calls.packing.check.trial import Mark, Round

# Below this share of right answers, equal scores say nothing about packing.
USABLE_ACCURACY = 0.5
# Graphiti samples at temperature 1, so two runs of the same model differ by about this share.
CHANCE = 1 / 12


@dataclass(frozen=True)
class Score:
    marks: Counter[Mark]
    calls: int
    prompt_chars: int

    @property
    def right(self) -> int:
        return self.marks[Mark.RIGHT]

    def row(self, name: str) -> str:
        accuracy = f"{self.right}/{self.marks.total()} ({self.right / self.marks.total():.0%})"
        wrong, unanswered = self.marks[Mark.WRONG], self.marks[Mark.UNANSWERED]
        return _row(name, accuracy, wrong, unanswered, self.calls, f"{self.prompt_chars:,}")


def _row(*cells: object) -> str:
    return "{:<8}{:>14}{:>7}{:>12}{:>7}{:>19}".format(*cells)


def scores(rounds: list[Round]) -> tuple[Score, Score]:
    """Singly and packed. What a pack leaves open is charged to it: the gateway would ask again."""
    single_chars = [chars for played in rounds for chars in played.single_chars]
    singly = [mark for played in rounds for mark in played.singly]
    packed = [mark for played in rounds for mark in played.packed]
    again = [n for n, mark in zip(single_chars, packed, strict=True) if mark is Mark.UNANSWERED]
    pack_chars = sum(played.pack_chars for played in rounds)
    return (
        Score(Counter(singly), len(singly), sum(single_chars)),
        Score(Counter(packed), len(rounds) + len(again), pack_chars + sum(again)),
    )


def _advice(singly: Score, packed: Score, pack_size: int) -> str:
    tasks = singly.marks.total()
    if singly.right < USABLE_ACCURACY * tasks:
        return "This model gets most tasks wrong even singly, so the check cannot judge packing."
    if singly.right - packed.right > CHANCE * tasks:
        return "This model does worse with packs. Leave packing off, or try a smaller --size."
    if singly.right > packed.right:
        return (
            "Packs did slightly worse, which can be chance. "
            f"Run the check again before you set PACK_SIZE={pack_size}."
        )
    return f"Packs did no worse in this small sample. PACK_SIZE={pack_size} turns packing on."


def report(rounds: list[Round], pack_size: int) -> str:
    singly, packed = scores(rounds)
    saving = "Packing saves no calls here."
    if packed.calls < singly.calls:
        saving = (
            f"These tasks take {singly.calls / packed.calls:.1f} times fewer calls when packed. "
            "A whole import saves less: about four calls of each episode go alone."
        )
    return "\n".join(
        [
            _row("", "right", "wrong", "unanswered", "calls", "prompt characters"),
            singly.row("singly"),
            packed.row("packed"),
            "",
            saving,
            _advice(singly, packed, pack_size),
            "The expected answers are model-labelled.",
        ]
    )
