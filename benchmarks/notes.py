"""Seeded notes of any number. As in prose, a few words are everywhere and most are rare."""

import random
from itertools import accumulate, product
from typing import NamedTuple

from tests.repos import entry

MODULES = 100

_SYLLABLES = ["".join(pair) for pair in product("bdfgklmnprstvz", "aeiou")]
_WORDS = random.Random(0).sample(["".join(parts) for parts in product(_SYLLABLES, repeat=3)], 5000)
# Zipf's law, less its first twenty ranks, which in English are words like those in `_JOINTS`.
_WEIGHTS = list(accumulate(1 / (rank + 20) for rank in range(len(_WORDS))))
_JOINTS = ("the", "of", "is", "for", "and", "with")


class Note(NamedTuple):
    id: str
    keyword: str  # in this note alone, and no part of another's
    title: str
    body: str
    module: str

    def as_entry(self):
        return entry(self.id, self.title, f"{self.module}/**", self.body)


def module(number):
    return f"src/m{number % MODULES}"


def note(number):
    chance = random.Random(number)
    words = chance.choices(_WORDS, cum_weights=_WEIGHTS, k=64)
    sentences = (
        f"{' '.join(words[at : at + 3])} {chance.choice(_JOINTS)} {words[at + 3]}"
        f" {chance.choice(_JOINTS)} {' '.join(words[at + 4 : at + 6])}.".capitalize()
        for at in range(4, 64, 6)
    )
    keyword = f"topic{number:05}"
    title = " ".join([*words[:4], keyword]).capitalize()
    return Note(f"d{number:05}", keyword, title, " ".join(sentences), module(number))


def entries(numbers):
    return {path: text for number in numbers for path, text in note(number).as_entry().items()}
