"""From a corpus to a table: the vocabulary, the word vectors to start from, and the passes of the fit."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.word2vec import MAX_WORDS_IN_BATCH
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.settings import SETTINGS
from gensim_pmivec._core.vocabulary import RULE_DISCARD, TrimRule, trim
from gensim_pmivec._corpus.batches import Batch, joined
from gensim_pmivec._corpus.cache import Cache
from gensim_pmivec._corpus.corpus import Corpus, WordIds
from gensim_pmivec._queries.sentences import Bags, bags_of
from gensim_pmivec._warning import warn
from gensim_pmivec.callbacks import ProgressBar
from gensim_pmivec.documents._fitting import fit_table
from gensim_pmivec.errors import InputError
from gensim_pmivec.model import PMIVec

# A block has about this many words, where a document counts as some more for its dense row.
BLOCK_WORDS = 1 << 20
WORDS_FOR_A_DOCUMENT = 16
# Work that takes less than this shows no bar. Training on so many words takes about as long.
QUIET_SECONDS = 3
QUIET_WORDS = 20_000_000

# Where an encoder's defaults differ from PMIVec's. Rare words matter in search.
DEFAULTS: dict[str, Any] = {
    "min_count": 1,
    "max_final_vocab": hp.MOST_TABLE_WORDS,
    "epochs": hp.START_EPOCHS,
    "window": hp.START_WINDOW,
}

Bar = Callable[..., tqdm]


def progress_bars(is_shown: bool) -> Bar:
    return partial(tqdm, disable=not is_shown, delay=QUIET_SECONDS, unit=" words", unit_scale=True)


def word_model(size: int, settings: Mapping[str, Any]) -> PMIVec:
    """Check the settings, and return the empty model whose vectors a table of this size starts from."""
    size = SETTINGS["vector_size"].checked("vector_size", size)
    return PMIVec(None, None, min(size, hp.START_DIMENSIONS), **{**DEFAULTS, **settings})


def kept_words(counts: Mapping[Any, int], min_count: float, most: int | None, rule: TrimRule) -> list[Any]:
    """List the table's words, the commonest first."""
    if not counts:
        raise InputError("cannot fit an encoder: the documents have no words")
    words = list(counts)
    found = np.array(list(counts.values()))
    order = np.argsort(-found, kind="stable")
    kept = order[trim(words, found, min_count, None, rule).is_kept[order]]
    if most == hp.MOST_TABLE_WORDS < len(kept):
        warn(
            f"the encoder leaves out the rarest {len(kept) - most:,} of {len(kept):,} words, so they "
            "cannot be searched for: to keep them, raise max_final_vocab"
        )
    kept = kept[:most]
    if not len(kept):
        raise InputError(
            f"cannot fit an encoder: min_count={min_count}, a limit on the vocabulary or a trim_rule "
            f"leaves no words, and the highest count is {found.max()}"
        )
    return [words[row] for row in kept]


def trained_table(
    corpus: Cache, words: Sequence[Any], size: int, model: PMIVec, callbacks: Sequence[Any], progress: bool
) -> np.ndarray:
    """Return a row for each word. `model` is empty, and has the settings."""
    rows = {word: row for row, word in enumerate(words)}
    total = corpus.count(model.batch_words).words
    if progress and total * model.epochs > QUIET_WORDS:
        callbacks = [*callbacks, ProgressBar()]
    word_vectors = _word_vectors(corpus, rows, model, callbacks)

    def read(purpose: str) -> Iterator[Bags]:
        with progress_bars(progress)(desc=purpose, total=total) as bar:
            for block in blocks(corpus, rows):
                yield bags_of(block.ids, block.cut_at(MAX_WORDS_IN_BATCH).ends, len(rows))
                bar.update(len(block.ids))

    random = np.random.default_rng(np.random.RandomState(model.seed).randint(2**31))
    blas = ThreadpoolController().select(user_api="blas")
    threads = min([int(model.workers), *(library["num_threads"] for library in blas.info())])
    # The rounding of a matrix product depends on the number of its threads.
    with blas.limit(limits=1 if model.deterministic else threads):
        return fit_table(words, read, word_vectors, size, random)


def _word_vectors(
    corpus: Cache, rows: WordIds, model: PMIVec, callbacks: Sequence[Any]
) -> KeyedVectors | None:
    """Train on the table's common words. If there are few, random vectors tell them apart as well."""
    by_word, total, documents = corpus.count(model.batch_words)
    common = [word for word in rows if by_word.get(word, 0) >= hp.START_MIN_COUNT]
    common_total = sum(by_word[word] for word in common)
    if len(common) < hp.START_LEAST_WORDS or common_total < max(2 * documents, total / 4):
        return None
    model.min_count = hp.START_MIN_COUNT
    model.max_final_vocab = model.max_vocab_size = None
    model.build_vocab(corpus, trim_rule=lambda word, *_: 0 if word in rows else RULE_DISCARD)
    model.train(corpus, None, documents, total, epochs=model.epochs, callbacks=callbacks)
    return model.wv


def blocks(corpus: Corpus, rows: WordIds) -> Iterator[Batch]:
    """Read a pass in blocks that are large enough for sparse products to be quick."""
    held: list[Batch] = []
    size = 0
    for pending in corpus.batches(rows, MAX_WORDS_IN_BATCH):
        held.append(pending())
        size += len(held[-1].ids) + WORDS_FOR_A_DOCUMENT * len(held[-1].ends)
        if size >= BLOCK_WORDS:
            yield joined(held)
            held = []
            size = 0
    if held:
        yield joined(held)
