"""Cutting and writing, on notes that are made up from a seed."""

from random import Random

import mdformat
import pytest

from shared.markdown import blocks_of, sections_of, write

WORDS = [
    *("pump", "roof", "Anna", "garden", "runs", "moved", "bought", "costs", "cellar", "Köln"),
    *("the", "a", "with", "since", "server", "apple", "heavy", "river", "Basel", "mended", "old"),
    *("new", "lamp", "window", "16", "2024", "relay", "cable", "winter", "keeps"),
]
STYLES = ["**{}**", "_{}_", "[[{}]]", "`{}`", "~~{}~~", "=={}==", '"{}"', "{}[^1]", "{} * 2"]
LINKS = ["[{}](https://example.org/a_b)", "[[Folder/Note#Top|{}]]", "{} ![x](x.png)"]
seeds = pytest.mark.parametrize("seed", range(10))


class Writer(Random):
    styles = STYLES

    def words(self, most):
        chosen = self.choices(WORDS, k=self.randint(most // 3, most))
        styled = (self.choice(self.styles).format(w) if self.random() < 0.1 else w for w in chosen)
        return " ".join([self.choice(WORDS[:9]).title(), *styled, self.choice(WORDS[:9])])

    def paragraph(self):
        return " ".join(f"{self.words(15)}." for _ in range(self.choice([1, 2, 4, 20])))

    def outline(self):
        lines, depth, marker = [], 0, self.choice(["*", "-", "1.", "- [ ]"])
        for _ in range(self.randint(1, 25)):
            words = self.paragraph() if self.random() < 0.05 else self.words(6)
            lines.append("\t" * depth + f"{marker} {words}")
            depth = self.randint(0, min(depth + 1, 3))
        return "\n".join(lines)

    def table(self):
        head, *rows = (
            f"|{self.choice(WORDS)}| {self.words(3).replace('|', ' ')} |"
            for _ in range(self.choice([3, 90]))
        )
        return "\n".join([head, "|--|:-:|", *rows])

    def code(self):
        return "\n".join(["~~~sh", *(self.words(6) for _ in range(self.choice([2, 40]))), "~~~"])

    def callout(self):
        inside = self.choice([self.paragraph, self.outline, self.code])().replace("\t", "    ")
        return f"[!note] {self.words(3)}\n\n{inside}".replace("\n", "\n> ").join(["> ", ""])

    def heading(self):
        return f"{'#' * self.randint(2, 4)} {self.words(3)}"

    def note(self):
        kinds = [self.outline, self.table, self.code, self.callout, self.heading]
        return "\n\n".join(self.choice([*kinds, *[self.paragraph] * 3])() for _ in range(12))


def linking(seed):
    writer = Writer(seed)
    writer.styles = STYLES + LINKS
    return writer


def keys(pieces):
    return [piece.key for piece in pieces]


@seeds
@pytest.mark.parametrize("wrap", ["keep", "no", 72])
def test_mdformat_changes_no_key(seed, wrap):
    note = linking(seed).note()
    if wrap != "keep":  # it would wrap a callout's title like a paragraph
        note = note.replace("[!note] ", "")
    tidy = mdformat.text(note, extensions=["gfm"], options={"wrap": wrap})
    before, after = blocks_of(note), blocks_of(tidy)

    assert tidy != note
    assert keys(after) == keys(before)
    assert keys(sections_of(after)) == keys(sections_of(before))
    assert [s.wording for b in after for s in b.sentences] == [
        s.wording for b in before for s in b.sentences
    ]


@seeds
def test_a_plain_note_is_written_as_it_is(seed):
    note = Writer(seed).note()
    assert write(blocks_of(f"# Title\n\n{note}\n")) == note


@seeds
def test_any_blocks_are_written_under_what_they_stand_under(seed):
    writer = linking(seed)
    blocks = blocks_of(writer.note())
    for chosen in (
        writer.sample(blocks, len(blocks) // 3),
        *(s.blocks for s in sections_of(blocks)),
    ):
        needed = {each.start: each.key for block in chosen for each in (*block.under, block)}
        assert keys(blocks_of(write(chosen))) == [needed[start] for start in sorted(needed)]


@pytest.mark.parametrize("parent", ["-", "- ![](a.png)"])
def test_the_child_of_an_empty_item_is_not_written_under_its_neighbour(parent):
    first, _, child = blocks_of(f"- Sold\n{parent}\n\t- Car\n\t- Boat")
    assert write([first, child]) == "- Sold\n\n-\n\t- Boat"


def test_rows_under_an_empty_head_are_written_as_a_table():
    intro, _, row = blocks_of("Limits\n\n| | |\n|-|-|\n|Body|16|\n|Time|60|")
    assert write([intro, row]) == "Limits\n\n| | |\n|-|-|\n|Time|60|"


@seeds
def test_sections_hold_every_block_begin_at_headings_and_are_bounded(seed):
    blocks = blocks_of(Writer(seed).note())
    sections = sections_of(blocks)

    assert [block for section in sections for block in section.blocks] == list(blocks)
    assert all(block.kind != "heading" for section in sections for block in section.blocks[1:])
    assert max(len(write(section.blocks)) for section in sections) < 2_500


@seeds
@pytest.mark.parametrize("gap", ["\n\n", "\n", ". ", " "])
def test_an_insertion_moves_no_distant_cut(seed, gap):
    writer = Writer(seed)
    lines = [writer.words(12) for _ in range(400)]
    before = blocks_of(gap.join(lines))
    after = blocks_of(gap.join([*lines[:20], writer.words(30), *lines[20:]]))

    assert max(len(block.text.replace("~~", "")) for block in before) <= 600
    assert {block.key for block in before if block.start > 3_500} <= set(keys(after))
    later = {section.key for section in sections_of(before) if section.blocks[0].start > 7_000}
    assert later
    assert later <= set(keys(sections_of(after)))


def test_changing_one_word_nearly_always_changes_one_section():
    changed = []
    for seed in range(100):
        writer = Writer(seed)
        words = "\n\n".join(writer.paragraph() for _ in range(15)).split(" ")
        before = set(keys(sections_of(blocks_of(" ".join(words)))))
        words[writer.choice([at for at, word in enumerate(words) if word.isalpha()])] = "Zebra"
        changed.append(len(set(keys(sections_of(blocks_of(" ".join(words))))) - before))
    assert changed.count(1) >= 90


def test_captions_that_repeat_are_cut_into_stretches_of_whole_lines():
    blocks = blocks_of("## Chapter\n" + "and so we go round once more\n" * 2_000)[1:]
    assert {line for block in blocks for line in block.text.split("\n")} == {
        "and so we go round once more"
    }
    assert 100 <= len(blocks) <= 250
