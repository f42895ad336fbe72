"""Looking up the words and phrases that a user names, and which of them are compared."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from gensim_pmivec._corpus.recipe import Recipe
from gensim_pmivec.comparison._concordance import Concordance, Uses
from gensim_pmivec.comparison._trajectory import Space
from gensim_pmivec.errors import UnknownWordError


class Vocabulary:
    """The words of a study. A phrase is known by the ids of its words.

    `is_common` tells for each period and word whether it has `min_count` uses there, and `is_testable`
    whether one of them is also outside repeated passages.
    """

    def __init__(self, concordance: Concordance, space: Space, min_count: int) -> None:
        self._concordance = concordance
        self._study = concordance.study
        self._space = space
        self._min_count = max(min_count, 1)
        self.words = self._study.text.words
        self._ids = {word: id for id, word in enumerate(self.words)}
        self.is_common = (self._study.counts >= self._min_count) & ~concordance.is_numeral
        self.is_testable = self.is_common & (concordance.original_counts > 0)

    def is_one_word(self, value: Any) -> bool:
        """Tell a word from a collection of words. A tuple is a word only if the text has it."""
        if isinstance(value, str | bytes) or not isinstance(value, Iterable):
            return True
        return isinstance(value, Hashable) and value in self._ids

    def as_list(self, words: Any) -> list[Any]:
        return [words] if self.is_one_word(words) else list(words)

    def ids_of(self, word: Any) -> list[int]:
        """Find a word as it is, or else split as the text was. Return no ids if the text lacks a part."""
        readings = [[word]]
        if isinstance(word, str):
            recipe = self._study.text.recipe or Recipe(tokenized=True)
            readings += [recipe.words(word), Recipe(phrases=recipe.phrases).words(word)]
        for parts in readings:
            if parts and all(part in self._ids for part in parts):
                return [self._ids[part] for part in parts]
        return []

    def known_ids(self, word: Any) -> list[int]:
        ids = self.ids_of(word)
        if not ids or (len(ids) > 1 and not len(self._concordance.every(ids).starts)):
            raise UnknownWordError(f"the text does not have {word!r}")
        return ids

    def normalized(self, word: Any) -> Any:
        """Spell a single word as the text's vocabulary does. A phrase stays as it is."""
        ids = self.ids_of(word)
        return self.words[ids[0]] if len(ids) == 1 else word

    def counts_in_periods(self, word: Any) -> np.ndarray:
        return self._count_by_period(self._concordance.every(self.known_ids(word)))

    def why_not_compared(self, word: Any) -> str | None:
        ids = self.ids_of(word)
        if not ids:
            return "the text lacks it"
        counts = self._count_by_period(self._concordance.every(ids))
        originals = self._count_by_period(self._concordance.original(ids))
        if ((counts >= self._min_count) & (originals > 0)).sum() > 1:
            is_left_out = len(ids) == 1 and self._space.rows_of(ids[0]) < 0
            return "the vocabulary leaves it out" if is_left_out else None
        reasons = [
            f"{name} has a count of {count}, under min_count={self._min_count}"
            if count
            else f"{name} lacks it"
            for name, count in zip(self._study.periods, counts, strict=True)
            if count < self._min_count
        ]
        return " and ".join(reasons[:4]) or "its uses are in passages that are repeated elsewhere"

    def _count_by_period(self, uses: Uses) -> np.ndarray:
        return np.bincount(self._study.period[uses.passages], minlength=len(self._study.periods))
