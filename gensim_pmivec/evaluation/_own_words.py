"""Counting a corpus in the words that some vectors have."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

from gensim_pmivec._adapter.vocabulary import rows_of
from gensim_pmivec._paths import FilePath, located
from gensim_pmivec._text.blocks import MadeText, read_blocks
from gensim_pmivec._text.corpus import FileCorpus
from gensim_pmivec._text.raw import RawText
from gensim_pmivec._text.raw_files import can_be_read_again
from gensim_pmivec._text.splitting import needs_raw_splitting
from gensim_pmivec._warning import in_python, warn
from gensim_pmivec.evaluation._cooccurrence import Corpus
from gensim_pmivec.evaluation._corpus_pmi import CorpusPMI, corpus_pmi

# A word is missed if the corpus lacks it, though the vectors' counts promise this many of it.
_PROMISED_TIMES = 20
# Text on another subject misses a few words too.
_MOST_MISSED_SHARE = 0.02


def pmi_for(vectors: KeyedVectors, corpus: Corpus, words: Sequence[str], window: int) -> CorpusPMI:
    """PMI among some `words` of `vectors`. A file or folder is split as their text was."""
    if isinstance(corpus, str | os.PathLike):
        corpus = _split_for(vectors, located(corpus))
    pmi = corpus_pmi(corpus, words, window=window)
    if "count" in vectors.expandos:
        _warn_of_missed_words(pmi, vectors.expandos["count"][rows_of(vectors, words)])
    return pmi


def _split_for(vectors: KeyedVectors, path: FilePath) -> Corpus:
    is_folder = isinstance(path, str) and Path(path).is_dir()
    if not (is_folder or can_be_read_again(path)):
        return path
    blocks = _raw_text(path)._blocks(tokenize=False) if is_folder else _decoded_blocks(path)
    tokenize = needs_raw_splitting(next(blocks, ""), vectors.key_to_index)
    if tokenize or is_folder:
        return FileCorpus([MadeText(partial(_raw_text(path)._blocks, tokenize=tokenize))])
    return FileCorpus([path])


def _raw_text(path: FilePath) -> RawText:
    try:
        return RawText(path)
    except ValueError as error:
        raise ValueError(f"{error}{in_python('pass RawText(path, ...) as the corpus')}") from error


def _decoded_blocks(path: FilePath) -> Iterator[str]:
    """Bad bytes are left for the real reading to name."""
    return (block.decode(errors="replace") for block in read_blocks(path))


def _warn_of_missed_words(pmi: CorpusPMI, counts: np.ndarray) -> None:
    """No splitting of ours gives phrases, stems or another tokeniser's words."""
    shares, met = counts / max(counts.sum(), 1), pmi.counts.sum(axis=1) / (2 * pmi.window)
    missed = np.flatnonzero((met == 0) & (shares * met.sum() >= _PROMISED_TIMES))
    if shares[missed].sum() > _MOST_MISSED_SHARE:
        examples = ", ".join(repr(pmi.words[row]) for row in missed[:3])
        warn(
            f"the corpus lacks common words of the vectors, such as {examples}: it may be split into words "
            "otherwise than their text was" + in_python("pass it as lists of words, made in the same way")
        )
