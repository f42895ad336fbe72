"""Where the compared words stand in two corpora, and what stands around them."""

from typing import NamedTuple

import numpy as np

from gensim_pmivec.comparison._text import Text

# Each corpus is cut into this many blocks. A block counts as one witness, however often it uses a word.
BLOCKS = 40
# More uses of a word in one corpus tell little more, so a random sample of about this many stands for them.
MOST_USES = 1500


class Places(NamedTuple):
    positions: np.ndarray  # in the text's ids
    blocks: np.ndarray  # those of the second corpus start at BLOCKS

    @property
    def corpora(self) -> np.ndarray:
        return self.blocks // BLOCKS


class Uses:
    """The uses of some words, sorted by word and then by position. A word's number is its place in `ids`."""

    def __init__(self, text: Text, ids: np.ndarray, counts: np.ndarray, random: np.random.Generator) -> None:
        number_of_id = np.full(len(text.words), -1, np.int32)
        number_of_id[ids] = np.arange(len(ids))
        positions, blocks = [], []
        for corpus, span in enumerate(text.spans):
            chances = np.where(number_of_id >= 0, MOST_USES / np.maximum(counts[corpus], 1), 0)
            for block, part in enumerate(text.cut(span, BLOCKS), corpus * BLOCKS):
                there = text.ids_of(part)
                kept = np.flatnonzero(random.random(len(there)) < chances[there])
                positions.append(kept + text.bounds[part[0]])
                blocks.append(np.full(len(kept), block, np.int8))
        every = Places(np.concatenate(positions), np.concatenate(blocks))
        numbers = number_of_id[text.ids[every.positions]]
        order = np.argsort(numbers, kind="stable")
        self.text, self.counts = text, np.bincount(numbers, minlength=len(ids))
        self._places = Places(every.positions[order], every.blocks[order])
        self._starts = np.append(0, self.counts.cumsum())

    def of(self, first: int, end: int) -> Places:
        """The uses of the words with these numbers."""
        part = slice(self._starts[first], self._starts[end])
        return Places(self._places.positions[part], self._places.blocks[part])

    def around(self, positions: np.ndarray, reach: int) -> np.ndarray:
        """A row of ids for each position, with its own word in the middle, and -1 outside its sentence."""
        ends = np.searchsorted(self.text.bounds, positions, side="right")[:, None]
        near = positions[:, None] + np.arange(-reach, reach + 1)
        inside = (near >= self.text.bounds[ends - 1]) & (near < self.text.bounds[ends])
        return np.where(inside, self.text.ids.take(near, mode="clip"), -1)
