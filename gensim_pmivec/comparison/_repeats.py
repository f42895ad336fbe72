"""Which words of a text stand in a passage that it has elsewhere too."""

import numpy as np

SHINGLE = 6  # so many words in a row make a repeat
BOILERPLATE_COPIES = 4
FRESH, REPEAT, BOILERPLATE = range(3)
_CHUNK, _WORDS_AT_A_TIME = 256, 1 << 21


def repeats(ids: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """For each word FRESH, or REPEAT, or BOILERPLATE if its passage has many copies.

    One copy stays fresh. It is drawn at random, so that no group is favoured, whatever their sizes.
    """
    count, kinds = max(len(ids) - SHINGLE + 1, 0), np.zeros(len(ids), np.uint8)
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
        kinds[starts] = np.where(copies[which] >= BOILERPLATE_COPIES, BOILERPLATE, REPEAT)
        kinds[starts[first]] = FRESH
    covered = kinds.copy()
    for shift in range(1, SHINGLE):
        np.maximum(covered[shift:], kinds[:-shift], out=covered[shift:])
    return covered
