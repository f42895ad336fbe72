"""Knowing a corpus again by its content. Checkpoints hold these values, so the recipe must not change."""

import hashlib
from typing import Any

from gensim_pmivec._core.run import Fingerprint


class Digest:
    def __init__(self, unit: str) -> None:
        self._unit, self._size, self._hash = unit, 0, hashlib.sha256()

    def add_block(self, block: bytes) -> None:
        self._size += len(block)
        self._hash.update(block)

    def add_sentence(self, sentence: Any, rows: dict[Any, int]) -> None:
        self._size += len(sentence)
        self._hash.update(_spelling(sentence, rows).encode("utf-8", "surrogatepass"))

    def result(self) -> Fingerprint:
        return {"unit": self._unit, "size": self._size, "sha256": self._hash.hexdigest()}


def difference(then: Fingerprint, now: Fingerprint) -> str:
    """How two unequal fingerprints differ, in words."""
    if then["unit"] != now["unit"]:
        # The two are cut into different batches, so even the same words would train differently.
        kinds = {"bytes": "a file", "words": "an iterable of sentences"}
        return f"it was {kinds[then['unit']]}, and is now {kinds[now['unit']]}"
    if then["size"] != now["size"]:
        return f"it had {then['size']:,} {then['unit']}, and now has {now['size']:,}"
    return "its size is the same, but its words or their order are not"


def _spelling(sentence: Any, rows: dict[Any, int]) -> str:
    try:
        return "\x1f".join(sentence) + "\x1e"
    except TypeError:
        # Other tokens need not print alike in another process, but their rows stay the same.
        return _spelling([w if isinstance(w, str) else f"\x1d{rows.get(w)}" for w in sentence], rows)
