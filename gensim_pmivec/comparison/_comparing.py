"""`compare`, and its result."""

from typing import Any, NamedTuple

import numpy as np
from gensim.models import KeyedVectors

from gensim_pmivec._core.settings import check_number
from gensim_pmivec._paths import FilePath
from gensim_pmivec._text.corpus import Sentences
from gensim_pmivec._text.recipe import Recipe
from gensim_pmivec._vectors.keyed import nearest
from gensim_pmivec.comparison import _evidence
from gensim_pmivec.comparison._alignment import align
from gensim_pmivec.comparison._change import changes
from gensim_pmivec.comparison._contexts import Contexts
from gensim_pmivec.comparison._evidence import Collocate
from gensim_pmivec.comparison._text import Text, read_text
from gensim_pmivec.comparison._training import Trainer
from gensim_pmivec.comparison._uses import Places, Uses

NAMES = "the first corpus", "the second corpus"
# The corpora must share this many words, and this much of their text. German and English share 3%.
LEAST_SHARED_WORDS, LEAST_OVERLAP = 5, 0.15


class WordChange(NamedTuple):
    """Of all words with a `q_value` up to 0.05, about 5% at most are expected to be there by chance."""

    word: Any
    first_count: int
    second_count: int
    change: float
    q_value: float


def compare(
    first: Sentences | FilePath,
    second: Sentences | FilePath,
    *,
    recipe: Recipe | None = None,
    **settings: Any,
) -> "CorpusComparison":
    """Find which words are used differently in two corpora, and how.

    Each corpus is an iterable of lists of words, a `RawText`, or a path. It is read once. A path is split
    by `recipe`, such as a model's, or else as the other corpus is, or else as `RawText` splits it.
    `settings` are those of `PMIVec`. Words with `min_count` uses in both are compared.
    """
    trainer = Trainer(settings)
    return CorpusComparison(read_text(dict(zip(NAMES, (first, second), strict=True)), recipe), trainer)


class CorpusComparison:
    """What `compare` returns. Every pair that it gives has the first corpus's part first.

    Attributes
    ----------
    first, second : KeyedVectors
        Vectors that were trained on each corpus alone, and then turned into one space.
    """

    first: KeyedVectors
    second: KeyedVectors

    def __init__(self, text: Text, trainer: Trainer) -> None:
        self._counts = np.array([text.counts([span]) for span in text.spans])
        self._shares = self._counts / self._counts.sum(axis=1, keepdims=True)
        self._ids, self._min_count = {word: id for id, word in enumerate(text.words)}, trainer.min_count
        _require_overlap(self._counts, self._shares, trainer.min_count)
        # One model describes the contexts in both corpora, so no seed or alignment passes for change.
        pooled = trainer.train(text, text.spans).word_vectors
        words = [word for word in pooled.index_to_key if word in self._ids]  # not gensim's null word
        known = np.array([self._ids[word] for word in words])
        compared = known[self._counts[:, known].min(axis=0) >= trainer.min_count]
        _require_words(len(compared), "stay in the vocabulary")
        self._numbers = {text.words[id]: number for number, id in enumerate(compared)}
        self._uses = Uses(text, compared, self._counts, trainer.random)
        vectors = pooled.vectors[[pooled.key_to_index[word] for word in words]]
        self._contexts = Contexts(self._uses, vectors, known, self._counts)
        found = changes(self._uses, self._contexts, self._counts[:, compared], trainer.random)
        # For the band of chance on the command's page.
        self._chance = np.array([2 / (1 / self._counts[:, compared]).sum(axis=0), found.by_chance])
        columns = (*self._counts[:, compared], found.scores, found.q_values)
        self._rows = list(map(WordChange, self._numbers, *(column.tolist() for column in columns)))
        self.first, second = (trainer.train(text, [span]).wv for span in text.spans)
        self.second = align(second, onto=self.first)

    def __contains__(self, word: Any) -> bool:
        return word in self._numbers

    def __repr__(self) -> str:
        return f"<CorpusComparison of {len(self._rows):,} words>"

    def change(self, word: Any) -> float:
        """Larger for more change. A usual word of its frequency has 0."""
        return self._rows[self._number(word)].change

    def most_changed(self, topn: int = 20, *, min_count: int = 0, max_q: float = 1.0) -> list[WordChange]:
        """The top of `table`, among the words with `min_count` uses in each corpus and q up to `max_q`."""
        check_number("min_count", min_count, 0)
        check_number("max_q", max_q, 0, 1)
        rows = [
            row
            for row in self.table()
            if min(row.first_count, row.second_count) >= min_count and row.q_value <= max_q
        ]
        return rows[: _checked(topn)]

    def table(self) -> list[WordChange]:
        """Every compared word, the most changed first. `pandas.DataFrame` takes it as it is."""
        return sorted(self._rows, key=lambda row: -row.change)

    def neighbours(
        self, word: Any, topn: int = 10
    ) -> tuple[list[tuple[Any, float]], list[tuple[Any, float]]]:
        """The words that are used most like `word` in each corpus, with their cosines.

        A list is empty if a setting such as `max_final_vocab` left `word` out of that corpus's vectors.
        """
        self._number(word)
        topn = _checked(topn)
        first, second = (
            nearest(each, [word], [], topn) if word in each.key_to_index else []
            for each in (self.first, self.second)
        )
        return first, second

    def collocates(self, word: Any, topn: int = 10) -> tuple[list[Collocate], list[Collocate]]:
        """The collocates that `word` lost, and those that it gained, by how far their PMI shifted."""
        return _evidence.collocates(self._uses, self._places(word), self._shares, _checked(topn))

    def examples(self, word: Any, topn: int = 3) -> tuple[list[list[Any]], list[list[Any]]]:
        """Sentences from each corpus that show the difference, cut to twelve words on each side of `word`."""
        return _evidence.examples(self._uses, self._contexts, self._places(word), _checked(topn))

    def _places(self, word: Any) -> Places:
        number = self._number(word)
        return self._uses.of(number, number + 1)

    def _counts_of(self, word: Any) -> list[int]:
        return self._counts[:, self._ids[word]].tolist() if word in self._ids else [0, 0]

    def _number(self, word: Any) -> int:
        if word in self._numbers:
            return self._numbers[word]
        lacks = [
            f"{name} has a count of {count}, under min_count={self._min_count}"
            if count
            else f"{name} lacks it"
            for name, count in zip(NAMES, self._counts_of(word), strict=True)
            if count < self._min_count
        ]
        reason = " and ".join(lacks) or "the vocabulary leaves it out"
        raise KeyError(f"{word!r} is not compared: {reason}")


def _checked(topn: int) -> int:
    check_number("topn", topn, 0, whole=True)
    return int(topn)


def _require_overlap(counts: np.ndarray, shares: np.ndarray, min_count: float) -> None:
    if (overlap := shares.min(axis=0).sum()) < LEAST_OVERLAP:
        raise ValueError(
            f"the corpora share too little vocabulary: their words overlap by {overlap:.0%}, and a "
            f"comparison needs {LEAST_OVERLAP:.0%}; are they in one language, and split and cased alike?"
        )
    _require_words((counts.min(axis=0) >= min_count).sum(), f"have min_count={min_count} uses in both")


def _require_words(number: int, condition: str) -> None:
    if number < LEAST_SHARED_WORDS:
        raise ValueError(
            f"the corpora share too little vocabulary: {number} words {condition}, and a comparison needs "
            f"{LEAST_SHARED_WORDS}"
        )
