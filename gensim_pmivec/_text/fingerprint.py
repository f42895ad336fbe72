"""Knowing a corpus again by its content. Checkpoints hold these values, so the recipe must not change."""

import hashlib
from collections.abc import Iterator
from typing import Any, TypedDict

from gensim_pmivec._text.blocks import read_blocks
from gensim_pmivec._text.corpus import Corpus, FileCorpus, as_corpus


class Fingerprint(TypedDict):
    unit: str  # "bytes" for files, "words" for sentences
    size: int
    sha256: str


def fingerprint(corpus: Corpus, rows: dict[Any, int]) -> Fingerprint:
    """This reads the whole corpus."""
    digest, size = hashlib.sha256(), 0
    for length, piece in _pieces(corpus, rows):
        size += length
        digest.update(piece)
    unit = "bytes" if isinstance(corpus, FileCorpus) else "words"
    return {"unit": unit, "size": size, "sha256": digest.hexdigest()}


def difference(then: Fingerprint, now: Fingerprint) -> str:
    """How two unequal fingerprints differ, in words."""
    if then["unit"] != now["unit"]:
        # The two are cut into different batches, so even the same words would train differently.
        kinds = {"bytes": "a file", "words": "an iterable of sentences"}
        return f"it was {kinds[then['unit']]}, and is now {kinds[now['unit']]}"
    if then["size"] != now["size"]:
        return f"it had {then['size']:,} {then['unit']}, and now has {now['size']:,}"
    return "its size is the same, but its words or their order are not"


def _pieces(corpus: Corpus, rows: dict[Any, int]) -> Iterator[tuple[int, bytes]]:
    if isinstance(corpus, FileCorpus):
        for path in corpus.paths:
            for block in read_blocks(path):
                yield len(block), block
    else:
        for sentence in as_corpus(corpus.sentences, None, passes=2):
            yield len(sentence), _spelling(sentence, rows).encode("utf-8", "surrogatepass")


def _spelling(sentence: Any, rows: dict[Any, int]) -> str:
    try:
        return "\x1f".join(sentence) + "\x1e"
    except TypeError:
        # Other tokens need not print alike in another process, but their rows stay the same.
        return _spelling([w if isinstance(w, str) else f"\x1d{rows.get(w)}" for w in sentence], rows)
