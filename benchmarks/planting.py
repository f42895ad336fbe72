"""Pairs of corpora in which the changes are known."""

from collections import Counter

import numpy as np

Sentences = list[list[str]]
LEAST_COUNT = 50


def random_halves(sentences: Sentences, random: np.random.Generator) -> tuple[Sentences, Sentences]:
    """Each half keeps the order of the text."""
    in_first = random.random(len(sentences)) < 0.5
    first, second = ([sentences[n] for n in np.flatnonzero(mask)] for mask in (in_first, ~in_first))
    return first, second


def as_sentences(text: Sentences, random: np.random.Generator) -> Sentences:
    """Pieces of 18 words in random order, as in corpora that may not be published whole."""
    pieces = [words[at : at + 18] for words in text for at in range(0, len(words), 18)]
    return [pieces[number] for number in random.permutation(len(pieces))]


def planted(
    sentences: Sentences, shares: list[float], random: np.random.Generator
) -> tuple[Sentences, dict[str, float]]:
    """A copy in which, for each share, one word has that share of its uses from another word, its donor.

    The words are spread evenly over the logarithm of their rank, from the 100th commonest to a count of 50.
    A donor is drawn from the words that are common enough to keep some uses of their own.
    """
    counts = Counter(word for sentence in sentences for word in sentence)
    ranked = [word for word, count in counts.most_common() if count >= LEAST_COUNT]
    chances = 1 / np.arange(100, len(ranked))
    ranks = random.choice(np.arange(100, len(ranked)), len(shares), replace=False, p=chances / chances.sum())
    words = dict(zip((ranked[rank] for rank in ranks), shares, strict=True))
    gifts: dict[str, tuple[str, float]] = {}
    for word in sorted(words, key=counts.__getitem__, reverse=True):
        wanted = counts[word] * words[word] / (1 - words[word])
        free = [other for other in ranked[50:] if other not in words and other not in gifts]
        able = [other for other in free if counts[other] >= wanted][-200:] or free[:1]
        donor = able[random.integers(len(able))]
        gifts[donor] = word, wanted / counts[donor]

    def changed(word: str) -> str:
        return gifts[word][0] if word in gifts and random.random() < gifts[word][1] else word

    return [[changed(word) for word in sentence] for sentence in sentences], words
