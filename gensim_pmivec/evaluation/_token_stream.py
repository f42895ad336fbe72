"""A corpus as batches of word ids, each with the number of its sentence."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

import numpy as np

from gensim_pmivec._paths import FilePath
from gensim_pmivec._text import _words
from gensim_pmivec._text.blocks import naming_bad_bytes, read_blocks
from gensim_pmivec._text.corpus import refusing_strings

Corpus = FilePath | Iterable[Iterable[str]]
Batch = tuple[np.ndarray, np.ndarray]
_BATCH_WORDS = 1 << 17


def token_batches(corpus: Corpus, words: Sequence[str]) -> Iterator[Batch]:
    """Yield places in `words` (-1 for other words) and sentence numbers. A sentence may span batches."""
    if isinstance(corpus, str | os.PathLike):
        return _from_file(corpus, words)
    return _from_sentences(corpus, words)


def _from_file(path: FilePath, words: Sequence[str]) -> Iterator[Batch]:
    index = _words.WordIndex(words)
    line = 0
    for block in read_blocks(path):
        with naming_bad_bytes(path):
            ids, ends, _ = index.encode(block)
        yield ids, np.repeat(np.arange(line, line + len(ends)), np.diff(ends, prepend=0))
        line += len(ends) if block.endswith((b"\n", b"\r")) else len(ends) - 1


def _from_sentences(sentences: Iterable[Iterable[str]], words: Sequence[str]) -> Iterator[Batch]:
    places = {word: place for place, word in enumerate(words)}
    ids: list[int] = []
    numbers: list[int] = []
    for number, sentence in enumerate(refusing_strings(sentences)):
        ids += map(places.get, sentence, repeat(-1))
        numbers += repeat(number, len(ids) - len(numbers))
        if len(ids) >= _BATCH_WORDS:
            yield np.array(ids, dtype=np.int32), np.array(numbers)
            ids, numbers = [], []
    if ids:
        yield np.array(ids, dtype=np.int32), np.array(numbers)
