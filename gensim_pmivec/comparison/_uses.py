"""Where words stand in a study, and what stands around them, blind to layout and boilerplate."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from gensim_pmivec._queries.inference import context_ids
from gensim_pmivec.comparison._repeats import BOILERPLATE, FRESH, repeats
from gensim_pmivec.comparison._study import Study
from gensim_pmivec.comparison._text import Text

# More uses of a word in one era tell little more, so about this many, evenly spread, stand for them.
MOST_USES = 1500
# Where digits are more of the text than this, they are names, as of items, and not numbering.
MOST_NUMERALS = 0.25


class Places(NamedTuple):
    starts: np.ndarray  # in the text's ids
    length: int  # in words
    passages: np.ndarray

    def taking(self, which: np.ndarray) -> "Places":
        return Places(self.starts[which], self.length, self.passages[which])


def numerals(text: Text) -> np.ndarray:
    """For each word, whether it is a number, which may be that of a page or a paragraph."""
    found = np.array([isinstance(word, str) and word.isdecimal() for word in text.words])
    return found & (text.counts([text.whole])[found].sum() <= MOST_NUMERALS * len(text.ids))


def find_repeats(text: Text, random: np.random.Generator) -> np.ndarray:
    """As `repeats`, but passages may differ in their numbers. A number goes with the word before it."""
    is_word = ~numerals(text)[text.ids]
    return np.append(np.uint8(FRESH), repeats(text.ids[is_word], random))[is_word.cumsum(dtype=np.int32)]


class Uses:
    """A context runs across lines to the end of its document, and passes over numbers and boilerplate."""

    def __init__(self, study: Study, kinds: np.ndarray) -> None:
        text = study.text
        self.study, self.is_numeral, self.is_fresh = study, numerals(text), kinds == FRESH
        is_visible = (kinds != BOILERPLATE) & ~self.is_numeral[text.ids]
        self._visible, self._rank = text.ids[is_visible], np.zeros(len(text.ids) + 1, np.int32)
        np.cumsum(is_visible, out=self._rank[1:])
        self._limits = self._rank[text.bounds[study.spans(study.document, len(study.sources))]]
        self.era = study.era
        eras = study.spans(self.era, len(study.eras))
        self.counts = np.array([text.counts([span]) for span in eras])
        fresh = (text.ids_of(span)[self.is_fresh[slice(*text.bounds[span])]] for span in eras)
        self.fresh_counts = np.array([np.bincount(ids, minlength=len(text.words)) for ids in fresh])
        entries = np.ones(len(text.ids), bool), text.ids, np.arange(len(text.ids) + 1, dtype=np.int32)
        index = sparse.csr_array(entries, (len(text.ids), len(text.words))).tocsc()  # a counting sort
        self._positions, self._firsts = index.indices, index.indptr

    def counts_in(self, parts: np.ndarray, count: int) -> sparse.csr_array:
        """Each word's fresh uses in each of `count` parts of the text. `parts` has each passage's."""
        text = self.study.text
        counted = self.is_fresh & ~self.is_numeral[text.ids]
        owners = np.repeat(parts, np.diff(text.bounds))[counted]
        entries = np.ones(len(owners), np.int32), (text.ids[counted], owners)
        return sparse.csr_array(entries, (len(text.words), count))

    def every(self, ids: Sequence[int]) -> Places:
        """All the uses of a word, or of several in a row."""
        starts = self._positions[self._firsts[ids[0]] : self._firsts[ids[0] + 1]].astype(np.int64)
        text = self.study.text.ids
        for shift, id in enumerate(ids[1:], 1):
            starts = starts[starts + shift < len(text)]
            starts = starts[text[starts + shift] == id]
        places = Places(starts, len(ids), self.study.passages_at(starts))
        if len(ids) == 1:
            return places
        documents = self.study.document
        return places.taking(
            documents[places.passages] == documents[self.study.passages_at(starts + len(ids) - 1)]
        )

    def fresh(self, places: Places) -> Places:
        return places.taking(self.is_fresh[places.starts])

    def sample(self, ids: Sequence[int]) -> Places:
        places = self.fresh(self.every(ids))
        if len(places.starts) <= MOST_USES:
            return places
        chances = MOST_USES / np.bincount(eras := self.era[places.passages]).clip(MOST_USES)[eras]
        return places.taking(np.diff(chances.cumsum().astype(np.int64), prepend=0) > 0)

    def around(self, places: Places, reach: int) -> np.ndarray:
        """A row for each use, with `reach` ids from each side, or -1."""
        spans = self._rank[places.starts], self._rank[places.starts + places.length]
        first, end = self._limits[self.study.document[places.passages]].T
        return context_ids(self._visible, spans, (first, end), reach)
