"""Text that is added to a model which has weights, and words that leave it."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.warm_start import as_start_values, fit_normalisers, may_fit
from gensim_pmivec._core.weights import CONTEXT_SQUARES
from gensim_pmivec._corpus.batches import Batch
from gensim_pmivec._corpus.cache import Recording
from gensim_pmivec._corpus.checks import check_key_types, check_match
from gensim_pmivec._corpus.corpus import Corpus
from gensim_pmivec._corpus.recipe import recipe_of, set_recipe
from gensim_pmivec._corpus.sources import with_phrases
from gensim_pmivec._gensim import vocabulary
from gensim_pmivec._gensim.state import (
    Model,
    follow_vocabulary,
    set_subsampling,
    set_weights,
    sync,
    text_size,
    trainable_state,
)
from gensim_pmivec._keyed_vectors import with_rows
from gensim_pmivec._queries.inference import infer
from gensim_pmivec.errors import InputError

logger = logging.getLogger(__name__)

WORDS_IN_A_SENTENCE = 20  # where only sentences were counted


def add_text(model: Model, corpus: Corpus, progress_per: int, options: dict[str, Any]) -> None:
    """Count new text, add its new words, and start their vectors. `options` are for `prepare_vocab`."""
    state = follow_vocabulary(model)  # so that a refusal comes before the long reading
    old_words = len(model.wv)
    earlier_text = text_size(model)
    recipe = recipe_of(model.wv)
    is_first_text = bool(state.assumed_words) and not model.train_count

    recording = Recording(with_phrases(corpus, recipe))
    vocabulary.count_text(model, recording, progress_per, options["trim_rule"])
    is_split_otherwise = recipe and corpus.recipe and recipe.tokenized != corpus.recipe.tokenized
    if model.raw_vocab and (is_first_text or is_split_otherwise):
        check_key_types(model.raw_vocab, model.wv.key_to_index)
        check_match(model.raw_vocab, model.wv.key_to_index)

    vocabulary.admit_counted_words(model, corpus, True, options)
    if is_first_text:
        set_recipe(model.wv, recipe or recording.recipe)
    is_updated = bool(model.train_count or state.assumed_words)
    model._state = replace(model._state, earlier_text=earlier_text, is_updated=is_updated)

    batches = recording.recorded(model.wv.key_to_index)
    _start_new_words(model, old_words, batches)
    if state.source and state.assumed_words:
        ids = np.concatenate([np.zeros(0, np.int32), *(batch.ids for batch in batches)])
        own_words = text_size(model)[0] - state.source.counted_words
        _weigh_source(model, ids[(ids >= 0) & (ids < old_words)], own_words)


def _start_new_words(model: Model, first: int, batches: Sequence[Batch]) -> None:
    """Put the words from row `first` on where their contexts say, in a model that knows any."""
    rows = np.arange(first, len(model.wv))
    if not len(rows) or not sync(model).is_known().any():
        return
    state = trainable_state(model)
    found = infer(state, batches, rows[:, None].tolist(), hp.NEW_WORD_LENGTH)
    has_uses = found.uses > 0
    rows = rows[has_uses]
    state.weights.vectors[rows] = found.context[has_uses]
    state.weights.scalars[rows, CONTEXT_SQUARES] = hp.GUESSED_SQUARES
    if isinstance(state.weights.word, np.ndarray):
        state.weights.word[rows] = found.word[has_uses]
    fit_normalisers(state, rows)


def weigh_source_by_totals(model: Model, total_examples: int | None, total_words: int | None) -> None:
    """Weigh given vectors against a text that was never counted, whose size only `train` is told."""
    source = model._state.source
    if source and source.assumed_words and text_size(model)[0] == source.counted_words:
        sentence_words = source.counted_words / max(model.corpus_count, 1) or WORDS_IN_A_SENTENCE
        _weigh_source(model, np.zeros(0, np.int32), total_words or sentence_words * (total_examples or 0))


def _weigh_source(model: Model, ids: np.ndarray, own_words: float) -> None:
    """Decide whether given vectors are still knowledge to keep, or mere start values.

    `ids` are the text's first given words. `own_words` counts this text and the earlier ones.
    """
    state = trainable_state(model)
    assert state.source
    is_kept = np.random.default_rng(0).random(len(ids), np.float32) < state.words.keep_probabilities[ids]
    fits, lead = may_fit(state.weights.vectors, ids[is_kept]), state.source.trusted_words / max(own_words, 1)
    if fits and lead >= 1:
        return
    logger.info("the text can teach more than the given vectors know, so they are only start values")
    squares = hp.SKIP_GRAM_SQUARES * lead**3 if fits and state.source.counted_words else 0
    set_weights(model, as_start_values(state.weights, max(squares, hp.GUESSED_SQUARES)))
    source = replace(state.source, assumed_words=0)
    model._state = replace(model._state, source=source, is_updated=bool(model.train_count))


def drop_words(model: Model, words: list[Any]) -> list[Any]:
    """Take words out of every array, and return those that the vocabulary had."""
    follow_vocabulary(model)
    wv = model.wv
    check_key_types(words, wv.key_to_index)
    dropped = [word for word in dict.fromkeys(words) if word in wv.key_to_index]
    if len(dropped) == len(wv):
        raise InputError("that would drop every word of the vocabulary")
    kept_rows = np.delete(np.arange(len(wv)), [wv.key_to_index[word] for word in dropped])
    wv.__dict__.update(vars(with_rows(wv, kept_rows)))
    follow_vocabulary(model, move_locks=True)
    set_subsampling(model)
    model.make_cum_table()
    model._state = replace(model._state, rare_counts=model._state.rare_counts.after(words))
    return dropped
