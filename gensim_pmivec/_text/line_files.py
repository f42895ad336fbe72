"""Files that are split into words already, read natively."""

import hashlib
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from gensim.models.word2vec import MAX_WORDS_IN_BATCH

from gensim_pmivec._core.run import Fingerprint
from gensim_pmivec._paths import FilePath, is_remote, suffixes
from gensim_pmivec._text import _words
from gensim_pmivec._text.batches import Batch, Batches
from gensim_pmivec._text.blocks import naming_bad_bytes, read_blocks
from gensim_pmivec._text.corpus import Corpus, Counts, OnBatch, Rows, in_pieces
from gensim_pmivec._text.counting import ParallelCounter
from gensim_pmivec._text.recipe import Recipe


class LineFiles(Corpus):
    """UTF-8 text, a sentence a line, with white space between words.

    Without `cr_ends_line`, a lone CR is a space, as it is for gensim's `LineSentence`.
    """

    recipe = Recipe(tokenized=True)

    def __init__(self, paths: Sequence[FilePath], cr_ends_line: bool = True) -> None:
        self.paths, self._cr_ends_line = paths, cr_ends_line
        self.are_plain = not any(is_remote(path) or suffixes(path)[1] for path in paths)
        self._fingerprint: Fingerprint | None = None

    def __iter__(self) -> Iterator[list[str]]:
        for path, block in self._blocks():
            with naming_bad_bytes(path):
                block.decode()  # for the error, with the place in the block
            for line in block.splitlines():
                yield from in_pieces(line.decode().split())

    def count(self, batch_words: int, on_batch: OnBatch = None, workers: int = 1) -> Counts:
        counter, words, sentences, unended = ParallelCounter(workers), 0, 0, 0
        # Taking the fingerprint now saves fetching or decompressing the files again.
        blocks = (partial(_encode, *each) for each in self._blocks(take_fingerprint=not self.are_plain))
        for batch in counter.count(blocks, renumber=bool(on_batch)):
            if on_batch:
                on_batch(batch)
            # gensim counts a long line as several sentences, and a line may span blocks.
            lengths = np.diff(batch.ends, prepend=-unended)
            unended = int(lengths[-1]) if batch.runs_on else 0
            sentences += int(np.ceil(lengths[: -1 if unended else None] / MAX_WORDS_IN_BATCH).sum())
            words += len(batch.ids)
        return Counts(counter.counts(), words, sentences)

    def batches(self, rows: Rows, batch_words: int) -> Batches:
        index = _words.WordIndex(sorted(rows, key=rows.__getitem__))
        for path, block in self._blocks():
            yield partial(_encode, path, block, index)

    def fingerprint(self, rows: Rows) -> Fingerprint:
        if not self._fingerprint:
            for _ in self._blocks(take_fingerprint=True):
                pass
        assert self._fingerprint
        return self._fingerprint

    def _blocks(self, take_fingerprint: bool = False) -> Iterator[tuple[FilePath, bytes]]:
        digest, size = hashlib.sha256(), 0
        for path in self.paths:
            for block in read_blocks(path, self._cr_ends_line):
                if take_fingerprint:
                    digest.update(block)
                    size += len(block)
                if BOM_UTF8[0] in block:  # files that were joined end to end each bring their BOM
                    block = block.removeprefix(BOM_UTF8).replace(b"\n" + BOM_UTF8, b"\n")
                yield path, block if self._cr_ends_line else block.replace(b"\r", b" ")
        if take_fingerprint:
            self._fingerprint = {"unit": "bytes", "size": size, "sha256": digest.hexdigest()}


def _encode(path: FilePath, block: bytes, table: "_words.WordCounter | _words.WordIndex") -> Batch:
    with naming_bad_bytes(path):
        ids, ends, sentences = table.encode(block)
    return Batch(ids, ends, sentences, runs_on=not block.endswith((b"\n", b"\r")))
