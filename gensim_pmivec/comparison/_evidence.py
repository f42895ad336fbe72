"""What shows a reader how one word changed: its collocates, and sentences."""

from typing import Any, NamedTuple

import numpy as np

from gensim_pmivec.comparison._contexts import REACH, Contexts
from gensim_pmivec.comparison._uses import BLOCKS, Places, Uses

# A collocate meets the word in this many blocks, or it may be one author's.
LEAST_BLOCKS = 3
EXAMPLE_REACH = 12


class Collocate(NamedTuple):
    """A word whose PMI with another shifted, in nats, and how often the two met in each corpus."""

    word: Any
    shift: float
    first_meetings: int
    second_meetings: int


def collocates(
    uses: Uses, places: Places, shares: np.ndarray, topn: int
) -> tuple[list[Collocate], list[Collocate]]:
    """The lost ones and the gained ones. `shares` has each id's share of each corpus."""
    near = uses.around(places.positions, REACH)
    own = near[0, REACH]
    # A use counts a word once, however often its context repeats it.
    near.sort(axis=1)
    counted = (near >= 0) & (near != own) & (np.diff(near, axis=1, prepend=-1) != 0)
    ids, numbers = np.unique(near[counted], return_inverse=True)
    cells = places.blocks[counted.nonzero()[0]].astype(np.intp) * len(ids) + numbers
    by_block = np.bincount(cells, minlength=2 * BLOCKS * len(ids)).reshape(2, BLOCKS, len(ids))
    met, blocks = by_block.sum(axis=1), (by_block > 0).sum(axis=1)
    expected = met.sum(axis=1, keepdims=True) * shares[:, ids]
    # Each corpus gets one more meeting, at the rate of both together, so that little evidence shifts little.
    pmi = np.log((met + 1) / (expected + expected.sum(axis=0) / met.sum(axis=0)))
    shifts = pmi[1] - pmi[0]

    def best(corpus: int, gains: np.ndarray) -> list[Collocate]:
        found = np.flatnonzero((gains > 1e-9) & (pmi[corpus] > 0) & (blocks[corpus] >= LEAST_BLOCKS))
        found = found[np.argsort(-gains[found], kind="stable")[:topn]]
        return [Collocate(uses.text.words[ids[n]], float(shifts[n]), *met[:, n].tolist()) for n in found]

    return best(0, -shifts), best(1, shifts)


def examples(
    uses: Uses, contexts: Contexts, places: Places, topn: int
) -> tuple[list[list[Any]], list[list[Any]]]:
    """From each corpus, the uses that are most like its other blocks and least like the other corpus."""
    vectors = contexts.sums(places.positions, np.ones(len(places.blocks), np.intp))
    in_block = (places.blocks == np.arange(2 * BLOCKS)[:, None]).astype(np.float32)
    sizes = in_block.sum(axis=1).reshape(2, BLOCKS, 1)
    sums = (in_block @ vectors).reshape(2, BLOCKS, -1)
    totals, counts = sums.sum(axis=1, keepdims=True), sizes.sum(axis=1, keepdims=True)
    directions = (totals - sums) / (counts - sizes).clip(1) - (totals / counts)[::-1]
    fits = (vectors * directions.reshape(2 * BLOCKS, -1)[places.blocks]).sum(axis=1)
    order = np.argsort(-fits, kind="stable")
    # The best of each block comes before the second best of any.
    ranks = in_block[:, order].cumsum(axis=1)[places.blocks[order], np.arange(len(order))]
    order = order[np.argsort(ranks, kind="stable")]

    def passages(corpus: int) -> list[list[Any]]:
        positions = places.positions[order[places.corpora[order] == corpus][:topn]]
        rows = uses.around(positions, EXAMPLE_REACH).tolist()
        return [[uses.text.words[id] for id in row if id >= 0] for row in rows]

    return passages(0), passages(1)
