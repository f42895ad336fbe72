"""Which words of a text stand in a passage that it has elsewhere too."""

import numpy as np
from scipy import ndimage

SHINGLE = 6  # so many words in a row make a repeat
BOILERPLATE_COPIES = 4
FRESH, REPEAT, BOILERPLATE = range(3)
_CHUNK, _WORDS_AT_A_TIME = 256, 1 << 21


def repeats(ids: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """For each word FRESH, or REPEAT, or BOILERPLATE if its passage has many copies.

    One copy stays fresh. It is drawn at random, so that no group is favoured, whatever their sizes.
    """
    # A footer would take along the common words that often stand beside it, so it is taken out first.
    copies = _copies(ids, random)
    is_peak = copies > ndimage.maximum_filter1d(copies, 2 * SHINGLE - 1) // 2
    kinds = _covered(np.uint8(BOILERPLATE) * (is_peak & (copies >= BOILERPLATE_COPIES)))
    copies = _copies(ids[rest := kinds == FRESH], random)
    kinds[rest] = _covered(np.uint8(REPEAT) * (copies > 0) + (copies >= BOILERPLATE_COPIES))
    return kinds


def _copies(ids: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """How often the text has the shingle that starts at each word. One copy of each gets 0."""
    count, result = max(len(ids) - SHINGLE + 1, 0), np.zeros(len(ids), np.int32)
    hashes = np.zeros(count, np.uint64)
    for shift in range(SHINGLE):
        hashes += ids[shift : shift + count].view(np.uint32)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    ranks, parts = random.permutation(count // _CHUNK + 1), count // _WORDS_AT_A_TIME + 1
    part_of = (hashes % np.uint64(parts)).astype(np.uint16)
    for part in range(parts):
        starts = np.flatnonzero(part_of == part)
        starts = starts[np.argsort(ranks[starts // _CHUNK], kind="stable")]
        _, first, which, copies = np.unique(hashes[starts], True, True, True)
        result[starts] = copies[which]
        result[starts[first]] = 0
    return result


def _covered(kinds: np.ndarray) -> np.ndarray:
    """From the kind of the shingle that starts at each word to the highest of those that hold it."""
    return ndimage.maximum_filter1d(kinds, SHINGLE, mode="constant", origin=(SHINGLE - 1) // 2)
