"""Finding a word's uses and their contexts, past numbers and boilerplate, and quoting them."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage, sparse

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._corpus.tokenizer import lower_case
from gensim_pmivec._io.tables import FRAME
from gensim_pmivec._queries.inference import context_ids
from gensim_pmivec.comparison._study import Study, Text

# Of a passage that recurs, one copy is ORIGINAL. Saved results hold these numbers.
ORIGINAL, REPEAT, BOILERPLATE = range(3)
EXAMPLE_WORDS = 12  # on each side
QUOTE_CHARACTERS = 110  # on each side
USES_AT_A_TIME = 1 << 17
_SHINGLES_AT_A_TIME = 1 << 21
_CHUNK = 256  # neighbouring shingles draw one lot, so that the original copy of a passage is whole


class Uses(NamedTuple):
    """Some occurrences of a word or a phrase."""

    starts: np.ndarray  # in the text's ids
    length: int  # in words
    passages: np.ndarray

    def taking(self, which: np.ndarray) -> "Uses":
        return Uses(self.starts[which], self.length, self.passages[which])


class Quote(NamedTuple):
    """One use of a word, as it was written. `line` is its line or row in `source`, or its index label."""

    before: str
    word: str
    after: str
    source: str
    line: Any
    metadata: dict[str, str]

    def __str__(self) -> str:
        return self.before + self.word + self.after

    @property
    def citation(self) -> str:
        place = f"{self.source}, {'row' if self.source == FRAME else 'line'} {self.line}"
        return "; ".join([place, *(f"{name}: {value}" for name, value in self.metadata.items() if value)])


class Concordance:
    """An index of a study's text. A context runs across lines, to the end of its document."""

    def __init__(self, study: Study, repeats: np.ndarray) -> None:
        text = study.text
        self.study = study
        self.is_numeral = _numerals(text)
        self._is_original = repeats == ORIGINAL
        originals = (text.ids[a:b][self._is_original[a:b]] for a, b in study.extents(study.period))
        self.original_counts = np.array(list(map(text.counts_of, originals)))

        # Contexts are taken from the visible words. `_rank` maps a place in the text to its place among them.
        is_visible = (repeats != BOILERPLATE) & ~self.is_numeral[text.ids]
        self._visible = text.ids[is_visible]
        self._rank = np.zeros(len(text.ids) + 1, np.int32)
        np.cumsum(is_visible, out=self._rank[1:])
        self._documents = self._rank[study.extents(study.document)]

        entries = np.ones(len(text.ids), bool), text.ids, np.arange(len(text.ids) + 1, dtype=np.int32)
        index = sparse.csr_array(entries, (len(text.ids), len(text.words))).tocsc()  # a counting sort
        self._positions = index.indices
        self._firsts = index.indptr

    def counts_in(self, part_of_passage: np.ndarray, parts: int) -> sparse.csr_array:
        """Count each word's original uses in each part of the text."""
        text = self.study.text
        is_counted = self._is_original & ~self.is_numeral[text.ids]
        owners = np.repeat(part_of_passage, np.diff(text.bounds))[is_counted]
        entries = np.ones(len(owners), np.int32), (text.ids[is_counted], owners)
        return sparse.csr_array(entries, (len(text.words), parts))

    def every(self, ids: Sequence[int]) -> Uses:
        """Find all the uses of a word, or of several in a row in one document."""
        study = self.study
        starts = self._positions[self._firsts[ids[0]] : self._firsts[ids[0] + 1]].astype(np.int64)
        for shift, id in enumerate(ids[1:], 1):
            starts = starts[starts + shift < len(study.text.ids)]
            starts = starts[study.text.ids[starts + shift] == id]
            documents = study.document[study.passages_at(np.array([starts, starts + shift]))]
            starts = starts[documents[0] == documents[1]]
        return Uses(starts, len(ids), study.passages_at(starts))

    def original(self, ids: Sequence[int]) -> Uses:
        """Find the uses that are not in the copy of a passage."""
        uses = self.every(ids)
        return uses.taking(self._is_original[uses.starts])

    def sample(self, ids: Sequence[int]) -> Uses:
        """Take a systematic sample of the original uses, with at most about MOST_USES in each period."""
        uses = self.original(ids)
        if len(uses.starts) <= hp.MOST_USES:
            return uses
        periods = self.study.period[uses.passages]
        chances = hp.MOST_USES / np.bincount(periods).clip(hp.MOST_USES)[periods]
        return uses.taking(np.diff(chances.cumsum().astype(np.int64), prepend=0) > 0)

    def around(self, uses: Uses, window: int = hp.USE_WINDOW) -> np.ndarray:
        """Return a row for each use, with `window` ids from each side, or -1."""
        spans = self._rank[uses.starts], self._rank[uses.starts + uses.length]
        first, end = self._documents[self.study.document[uses.passages]].T
        return context_ids(self._visible, spans, (first, end), window)

    def meetings(self, uses: Uses, part_of_use: np.ndarray, parts: int) -> tuple[np.ndarray, sparse.sparray]:
        """Return the ids near some uses, and how many uses in each part of the text have each of them."""
        text = self.study.text
        own = text.ids[uses.starts[:1, None] + np.arange(uses.length)]
        table = sparse.csr_array((parts, len(text.words)), dtype=np.int32)
        for some in np.array_split(np.arange(len(uses.starts)), len(uses.starts) // USES_AT_A_TIME + 1):
            # A use counts a word once, however often its context repeats it.
            near = np.sort(self.around(uses.taking(some)), axis=1)
            is_counted = (near >= 0) & ~np.isin(near, own) & (np.diff(near, axis=1, prepend=-1) != 0)
            owners = part_of_use[some][is_counted.nonzero()[0]]
            table += sparse.csr_array(
                (np.ones(len(owners), np.int32), (owners, near[is_counted])), table.shape
            )
        ids = np.unique(table.indices)
        return ids, table[:, ids]

    def examples(self, uses: Uses) -> list[list[Any]]:
        parts = (self._words_around(start, uses.length) for start in uses.starts)
        return [before + own + after for before, own, after in parts]

    def quotes(self, uses: Uses) -> list[Quote]:
        return [self._quote(start, uses.length) for start in uses.starts]

    def _surroundings(self, start: Any) -> tuple[int, int, int]:
        """Return a use's passage, and the range of it and its neighbours in one raw document or sentence."""
        study = self.study
        passage = int(study.passages_at(start))
        near = np.arange(max(passage - 1, 0), min(passage + 2, len(study.document)))
        near = near[study.document[near] == study.document[passage]]
        if study.written[passage] is None:
            near = near[study.line[near] == study.line[passage]]
        return passage, near[0], near[-1] + 1

    def _words_around(self, start: int, length: int) -> list[list[Any]]:
        text = self.study.text
        _, first, end = self._surroundings(start)
        left = max(start - EXAMPLE_WORDS, text.bounds[first])
        right = min(start + length + EXAMPLE_WORDS, text.bounds[end])
        parts = np.split(text.ids[left:right], [start - left, start - left + length])
        return [[text.words[id] for id in part] for part in parts]

    def _quote(self, start: int, length: int) -> Quote:
        study = self.study
        passage, first, end = self._surroundings(start)
        source, row, metadata = study.sources[study.document[passage]]
        line = int(study.line[passage])
        if study.written[passage] is None:
            before, word, after = (" ".join(map(str, part)) for part in self._words_around(start, length))
            before = before and f"{before} "
            after = after and f" {after}"
        else:
            text = "".join(map(str, study.written[passage:end]))
            ids = study.text.ids[study.text.bounds[passage] : start + length]
            spans = _spans_of([study.text.words[id] for id in ids], text)
            left = spans[-length][0]
            right = spans[-1][1]
            line += text.count("\n", 0, left)
            before = "".join(map(str, study.written[first:passage])) + text[:left]
            after = text[right:]
            if len(before) > QUOTE_CHARACTERS:
                before = "…" + before[-QUOTE_CHARACTERS:].split(" ", 1)[-1]
            if len(after) > QUOTE_CHARACTERS:
                after = after[:QUOTE_CHARACTERS].rsplit(" ", 1)[0] + "…"
            parts = before.lstrip(), text[left:right], after
            before, word, after = (re.sub(r"\s+", " ", part) for part in parts)
        return Quote(before, word, after, source, line if row is None else row, dict(metadata))


def _spans_of(words: list[str], text: str) -> list[tuple[int, int]]:
    """Find where each word stands, in turn, so that a saved result needs no tokenizer."""
    folded = lower_case(text)
    if len(folded) != len(text):
        folded = "".join(lower_case(character)[:1] or character for character in text)
    spans = []
    end = 0
    for word in words:
        start = None
        for part in lower_case(str(word)).split("_"):
            # A word that the tokenizer has respelled must not be found far ahead.
            found = folded.find(part, end, end + len(part) + QUOTE_CHARACTERS)
            if found >= 0:
                start = found if start is None else start
                end = found + len(part)
        spans.append((end if start is None else start, end))
    return spans


def _numerals(text: Text) -> np.ndarray:
    """Tell for each word whether it is a number, which may be that of a page or a paragraph."""
    found = np.array([isinstance(word, str) and word.isdecimal() for word in text.words])
    return found & (text.counts_of(text.ids)[found].sum() <= hp.MOST_NUMERALS * len(text.ids))


def find_repeats(text: Text, random: np.random.Generator) -> np.ndarray:
    """Mark each word of the text as ORIGINAL, REPEAT or BOILERPLATE.

    The original copy is drawn at random, so that no group is favoured. Copies may differ in their numbers,
    and a number gets the mark of the word before it.
    """
    is_word = ~_numerals(text)[text.ids]
    ids = text.ids[is_word]
    # A footer would take along the common words that often stand beside it, so it is taken out first.
    copies = _copies(ids, random)
    is_peak = copies > ndimage.maximum_filter1d(copies, 2 * hp.SHINGLE - 1) // 2
    marks = _spread(np.uint8(BOILERPLATE) * (is_peak & (copies >= hp.BOILERPLATE_COPIES)))
    rest = marks == ORIGINAL
    copies = _copies(ids[rest], random)
    marks[rest] = _spread(np.uint8(REPEAT) * (copies > 0) + (copies >= hp.BOILERPLATE_COPIES))
    return np.append(np.uint8(ORIGINAL), marks)[is_word.cumsum(dtype=np.int32)]


def _copies(ids: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Count how often the text has the shingle that starts at each word. One copy of each gets 0."""
    shingles = max(len(ids) - hp.SHINGLE + 1, 0)
    hashes = np.zeros(shingles, np.uint64)
    for shift in range(hp.SHINGLE):
        hashes += ids[shift : shift + shingles].view(np.uint32)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    ranks = random.permutation(shingles // _CHUNK + 1)
    parts = shingles // _SHINGLES_AT_A_TIME + 1
    part_of = (hashes % np.uint64(parts)).astype(np.uint16)
    result = np.zeros(len(ids), np.int32)
    for part in range(parts):
        starts = np.flatnonzero(part_of == part)
        starts = starts[np.argsort(ranks[starts // _CHUNK], kind="stable")]
        _, first, which, copies = np.unique(hashes[starts], True, True, True)
        result[starts] = copies[which]
        result[starts[first]] = 0
    return result


def _spread(marks: np.ndarray) -> np.ndarray:
    """Give each word the highest mark of the shingles that hold it."""
    return ndimage.maximum_filter1d(marks, hp.SHINGLE, mode="constant", origin=(hp.SHINGLE - 1) // 2)
