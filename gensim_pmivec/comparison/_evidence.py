"""What shows a reader how one word changed: its collocates, and quotations."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from gensim_pmivec._corpus.tokenizer import lower_case
from gensim_pmivec._io.tables import FRAME
from gensim_pmivec.comparison._contexts import REACH, Contexts
from gensim_pmivec.comparison._keyness import log_likelihood
from gensim_pmivec.comparison._study import Study
from gensim_pmivec.comparison._testing import Cells
from gensim_pmivec.comparison._uses import Places, Uses

# A collocate meets the word in this many blocks, or it may be one author's.
LEAST_BLOCKS = 3
EXAMPLE_REACH, QUOTE_CHARACTERS = 12, 110  # on each side
_USES_AT_A_TIME = 1 << 17


class Collocate(NamedTuple):
    """A word whose PMI with another shifted, in nats, and how often the two met in each group."""

    word: Any
    shift: float
    first_meetings: int
    second_meetings: int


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


def collocates(
    uses: Uses, places: Places, cells: Cells, topn: int
) -> tuple[list[Collocate], list[Collocate]]:
    """Those that were lost from the first era to the last, and those that were gained, by G².

    A lost one meets the word less often, both in number and as a share of the word's uses.
    """
    text, sides, cell = uses.study.text, [0, -1], cells.of_passage[places.passages]
    in_side = cells.in_era.T[sides].astype(np.float64)
    ids, by_cell = _meetings(uses, places, cell, len(cells.era))
    met, blocks = in_side @ by_cell, in_side @ (by_cell > 0)
    sizes = in_side @ np.bincount(cell, minlength=len(cells.era))[:, None]
    counts = uses.fresh_counts[sides]
    # The collocate's share of both eras together, since its own rise may be this word's doing.
    shares = counts[:, ids].sum(axis=0).clip(1) / counts.sum().clip(1)
    expected = sizes * shares * (met.sum() / max(sizes.sum(), 1)) + 1e-30
    # Each era gets one more meeting, at the rate of both together, so that little evidence shifts little.
    pmi = np.log((met + 1) / (expected + expected.sum(axis=0) / met.sum(axis=0).clip(1)))
    shifts, evidence = pmi[1] - pmi[0], log_likelihood(met, sizes)

    def best(side: int, gains: np.ndarray) -> list[Collocate]:
        is_commoner = (gains > 1e-9) & (met[side] > met[1 - side])
        found = np.flatnonzero(is_commoner & (pmi[side] > 0) & (blocks[side] >= LEAST_BLOCKS))
        found = found[np.argsort(-evidence[found], kind="stable")[:topn]]
        return [Collocate(text.words[ids[n]], float(shifts[n]), *map(int, met[:, n])) for n in found]

    return best(0, -shifts), best(1, shifts)


def _meetings(uses: Uses, places: Places, cell: np.ndarray, cells: int) -> tuple[np.ndarray, sparse.sparray]:
    """The ids near some uses, and how many uses in each cell have each. `cell` has each use's."""
    text = uses.study.text
    own = text.ids[places.starts[:1, None] + np.arange(places.length)]
    table = sparse.csr_array((cells, len(text.words)), dtype=np.int32)
    for part in np.array_split(np.arange(len(cell)), len(cell) // _USES_AT_A_TIME + 1):
        # A use counts a word once, however often its context repeats it.
        near = np.sort(uses.around(places.taking(part), REACH), axis=1)
        counted = (near >= 0) & ~np.isin(near, own) & (np.diff(near, axis=1, prepend=-1) != 0)
        owners = cell[part][counted.nonzero()[0]]
        table += sparse.csr_array((np.ones(len(owners), np.int32), (owners, near[counted])), table.shape)
    return (ids := np.unique(table.indices)), table[:, ids]


def telling_uses(uses: Uses, contexts: Contexts, places: Places, cells: Cells, topn: int) -> list[Places]:
    """From each era, the uses that are most like its other blocks and least like the other eras."""
    count, cell = len(places.starts), cells.of_passage[places.passages]
    vectors = contexts.sums(uses.around(places, REACH), np.arange(count), count)
    in_cell = (cell == np.arange(len(cells.era))[:, None]).astype(np.float32)
    sums, sizes = in_cell @ vectors, in_cell.sum(axis=1, keepdims=True)
    totals, counts = ((cells.in_era.T @ each)[cells.era] for each in (sums, sizes))
    others = (sums.sum(axis=0) - totals) / (count - counts).clip(1)
    fits = (vectors * ((totals - sums) / (counts - sizes).clip(1) - others)[cell]).sum(axis=1)
    order = np.argsort(-fits, kind="stable")
    # The best of each block comes before the second best of any.
    ranks = in_cell[:, order].cumsum(axis=1)[cell[order], np.arange(count)]
    order = order[np.argsort(ranks, kind="stable")]
    return [places.taking(order[cells.era[cell[order]] == era][:topn]) for era in range(cells.era.max() + 1)]


def _words_around(study: Study, start: int, length: int, passage: int) -> list[list[Any]]:
    """Within the sentence, or for raw text within the document."""
    first, end = study.text.bounds[_with_neighbours(study, passage)]
    edges = max(start - EXAMPLE_REACH, first), start, start + length, min(start + length + EXAMPLE_REACH, end)
    return [[study.text.words[id] for id in study.text.ids[edges[n] : edges[n + 1]]] for n in range(3)]


def _with_neighbours(study: Study, passage: int) -> list[int]:
    """In raw text, those of its document. Otherwise those that were cut from the same long sentence."""
    is_raw = study.written[passage] is not None
    near = [
        n
        for n in range(max(passage - 1, 0), min(passage + 2, len(study.document)))
        if study.document[n] == study.document[passage] and (is_raw or study.line[n] == study.line[passage])
    ]
    return [near[0], near[-1] + 1]


def examples(study: Study, places: Places) -> list[list[Any]]:
    found = (
        _words_around(study, start, places.length, n)
        for start, n in zip(places.starts, places.passages, strict=True)
    )
    return [before + own + after for before, own, after in found]


def quotes(study: Study, places: Places) -> list[Quote]:
    return [
        _quote(study, start, places.length, n)
        for start, n in zip(places.starts, places.passages, strict=True)
    ]


def _quote(study: Study, start: int, length: int, passage: int) -> Quote:
    (source, row, metadata), line = study.sources[study.document[passage]], int(study.line[passage])
    if study.written[passage] is None:
        before, own, after = (
            " ".join(map(str, part)) for part in _words_around(study, start, length, passage)
        )
        parts = [before and f"{before} ", own, after and f" {after}"]
    else:
        first, end = _with_neighbours(study, passage)
        earlier, text = ("".join(map(str, study.written[a:b])) for a, b in ((first, passage), (passage, end)))
        ids = study.text.ids[study.text.bounds[passage] : start + length]
        spans = _spans_of([study.text.words[id] for id in ids], text)
        left, right = spans[-length][0], spans[-1][1]
        line += text.count("\n", 0, left)
        before, after = earlier + text[:left], text[right:]
        if len(before) > QUOTE_CHARACTERS:
            before = "…" + before[-QUOTE_CHARACTERS:].split(" ", 1)[-1]
        if len(after) > QUOTE_CHARACTERS:
            after = after[:QUOTE_CHARACTERS].rsplit(" ", 1)[0] + "…"
        parts = [" ".join(f"<{part}>".split())[1:-1] for part in (before.lstrip(), text[left:right], after)]
    return Quote(parts[0], parts[1], parts[2], source, line if row is None else row, dict(metadata))


def _spans_of(words: list[str], text: str) -> list[tuple[int, int]]:
    """Where each word stands, found in turn, so that a saved result needs no tokenizer."""
    if len(folded := lower_case(text)) != len(text):
        folded = "".join(lower_case(character)[:1] or character for character in text)
    spans, at = [], 0
    for word in words:
        start = None
        for part in lower_case(str(word)).split("_"):
            # A word that the tokenizer has respelled must not be found far ahead.
            if (found := folded.find(part, at, at + len(part) + QUOTE_CHARACTERS)) >= 0:
                start, at = found if start is None else start, found + len(part)
        spans.append((at if start is None else start, at))
    return spans
