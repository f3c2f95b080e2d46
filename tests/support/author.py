"""Does to a vault what people do, and knows from which year each claim has to hold."""

import os
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from random import Random


@dataclass
class Topic:
    """A section with a paragraph, and a list under each of two labels."""

    heading: str
    sentences: list = field(default_factory=list)  # each with a word that no other has
    items: dict = field(default_factory=dict)  # by name, its label

    def __str__(self):
        lists = (
            "\n".join(
                [f"### {label}\n", *(f"- {n}" for n, own in self.items.items() if own == label)]
            )
            for label in ("Active", "Cancelled")
        )
        paragraph = " ".join(sentence for _, sentence in self.sentences)
        return "\n\n".join([f"## {self.heading}", paragraph, *lists])


class Author:
    """Each round of work is one year later."""

    def __init__(self, desk, seed):
        self.desk, self.random, self.seed = desk, Random(seed), seed
        self.notes, self.bin, self.taken_back = {}, [], set()
        self.year, self._first_said = 2010, {}
        self._numbers = count(100)
        self._years = iter(self.random.sample(range(1900, 2009), 109))
        for _ in range(4):
            self.create()

    def starts(self):
        """Of the facts that state no date. Text that returns gets its old date back."""
        said = (fact for topics in self.notes.values() for fact in self._facts(topics))
        return {fact: self._first_said[fact] for fact in said}

    def work(self):
        """Changes a few notes, each once."""
        self.year += 1
        changes = [*[self.edit] * 5, self.rename, self.rename_and_edit, self.delete]
        returning = self.bin.pop(0) if self.bin and self.random.random() < 0.5 else None
        source, target, *others = self.random.sample(sorted(self.notes), 4)
        if len(self.notes[source]) > 1:
            self.notes[target].append(self.notes[source].pop())
            self.save(target), self.save(source)
        for path in others:
            self.random.choice([*changes, self.move_and_opt_out])(path)
        if returning:
            self.notes[path := self._new_path()] = returning
            self.save(path)
        while len(self.notes) < 4:
            self.create()

    def save(self, path, topics=None, ending=""):
        topics = topics or self.notes[path]
        for fact in self._facts(topics):
            self._first_said.setdefault(fact, self.year)
        moment = datetime(self.year, 6, 1, 12, tzinfo=UTC).timestamp()
        os.utime(self.desk.write(path, "\n\n".join(map(str, topics)) + ending), (moment, moment))

    def create(self):
        self.notes[path := self._new_path()] = [self._topic() for _ in range(3)]
        self.save(path)

    def edit(self, path):
        topics = self.notes[path]
        topic, how = self.random.choice(topics), self.random.randrange(5)
        if how == 0:
            topics.append(self._topic())
        elif how == 1:
            self.random.shuffle(topics)
        elif how == 2:
            name = self.random.choice(sorted(topic.items))
            topic.items[name] = "Cancelled" if topic.items[name] == "Active" else "Active"
        else:
            word, _ = topic.sentences.pop(self.random.randrange(len(topic.sentences)))
            self.taken_back |= {word, word.lower()[::-1]}
            topic.sentences += [self._sentence()] if how == 3 or not topic.sentences else []
        self.save(path)

    def rename(self, path):
        new = self._new_path()
        self.notes[new] = self.notes.pop(path)
        self.desk.move(path, new)
        return new

    def rename_and_edit(self, path):
        self.edit(self.rename(path))

    def delete(self, path):
        self.bin.append(self.notes.pop(path))
        self.desk.remove(path)

    def move_and_opt_out(self, path):
        topics = self.notes.pop(path)
        self.desk.remove(path)
        self.save(f"p{next(self._numbers)}.md", topics, "\n\n#privat")
        self.taken_back.update(word for topic in topics for word, _ in topic.sentences)

    def _facts(self, topics):
        for topic in topics:
            yield from (said for _, said in topic.sentences if " met " in said)
            yield from (f"The status of {name} reads {own}." for name, own in topic.items.items())

    def _word(self):
        return f"Zq{self.seed}w{next(self._numbers)}x"

    def _topic(self):
        heading, sentences = f"Topic {next(self._numbers)}", [self._sentence(), self._sentence()]
        return Topic(heading, sentences, {self._word(): "Active", self._word(): "Cancelled"})

    def _sentence(self):
        word, subject = self._word(), self.random.choice(["Atlas", "Borealis"])
        if (kind := self.random.random()) < 0.3:
            return word, f"{subject} runs at {word} since {next(self._years)}."
        if kind < 0.45:  # its fact has the reason in other words, and a name from the neighbour
            letters = "".join(chr(ord("g") + int(digit)) for digit in word if digit.isdigit())
            reason = f"why{letters}"
            return reason, f"{word} is new. It has 8 GB. The reason is {reason}."
        return word, f"{subject} met {word} on the day {word.lower()}a of {word.lower()}b."

    def _new_path(self):
        return "Untitled.md" if "Untitled.md" not in self.notes else f"n{next(self._numbers)}.md"
