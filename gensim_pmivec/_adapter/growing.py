"""Words that join a trained model, and words that leave it."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from gensim.models import Word2Vec

from gensim_pmivec._adapter import state as states
from gensim_pmivec._adapter.vocabulary import set_subsampling
from gensim_pmivec._analysis.inferring import infer
from gensim_pmivec._core.normalisers import fit_normalisers
from gensim_pmivec._core.source_fit import deserves_trust
from gensim_pmivec._core.step_rule import GUESSED_SQUARES, PRETRAINED_SQUARES
from gensim_pmivec._core.weights import CONTEXT_SQUARES, LOG_Z
from gensim_pmivec._text.batches import Batch
from gensim_pmivec._text.mismatch import check_match, refuse_twins
from gensim_pmivec._vectors.keyed import with_rows

logger = logging.getLogger(__name__)

# log Z and log Z'. Undertrained vectors have far higher ones, which fall slowly and hold training back.
MOST_GUESSED_NORMALISERS = 2, 6


def check_new_text(model: Word2Vec, counts: Mapping[Any, int]) -> None:
    """Text that is spelled otherwise than the vocabulary would join it as a second one."""
    refuse_twins(counts, model.wv.key_to_index)
    reading = getattr(model, "_reading", None)  # ends with the corpus that build_vocab has counted
    recipes = model.recipe, reading and reading[-1].recipe
    if counts and (
        (model._assumed_words and not model.train_count)
        or len({each.tokenized for each in recipes if each}) > 1
    ):
        check_match(counts, model.wv.key_to_index)


def weigh_given_vectors(model: Word2Vec, ids: np.ndarray, text_size: float) -> None:
    """Before each text, decide whether given vectors are still knowledge to keep, or mere start values.

    `ids` are the text's first given words, and `text_size` counts earlier texts too.
    """
    state = states.trainable_state(model)
    tokens = ids[np.random.default_rng(0).random(len(ids), np.float32) < state.words.keep_chances[ids]]
    if deserves_trust(state.weights.vectors, model._source_worth, tokens, text_size):
        return
    logger.info("the text can teach more than the given vectors know, so they are only start values")
    scalars = state.weights.scalars.copy()  # so that a refused call can put the old ones back
    scalars[scalars[:, CONTEXT_SQUARES] >= PRETRAINED_SQUARES, CONTEXT_SQUARES] = GUESSED_SQUARES
    if state.weights.is_tied:
        given = ~state.weights.is_trained
        scalars[given, LOG_Z:] = np.minimum(scalars[given, LOG_Z:], MOST_GUESSED_NORMALISERS)
    states.store(model, replace(state.weights, scalars=scalars))
    model._assumed_words, model._is_updated = 0, bool(model.train_count)


def start_new_words(model: Word2Vec, first: int, batches: Iterable[Batch]) -> None:
    """Put the words from row `first` on where their contexts say, in a model that knows any."""
    rows = np.arange(first, len(model.wv))
    if not len(rows) or not (is_known := states.known_rows(model)).any():
        return
    state = states.trainable_state(model)
    weights = state.weights
    # At half the usual length, training soon puts right what few uses got wrong.
    found = infer(weights, state.words, is_known, batches, rows[:, None].tolist(), length=0.5)
    rows, has_uses = rows[found.uses > 0], found.uses > 0
    weights.vectors[rows], weights.scalars[rows, CONTEXT_SQUARES] = found.context[has_uses], GUESSED_SQUARES
    if isinstance(weights.word, np.ndarray):
        weights.word[rows] = found.word[has_uses]
    fit_normalisers(state, rows, model.random)


def drop_words(model: Word2Vec, words: list[Any]) -> list[Any]:
    """Returns those that the vocabulary had."""
    states.current_state(model)
    refuse_twins(words, model.wv.key_to_index)
    wv, is_kept = model.wv, np.ones(len(model.wv), bool)
    dropped = [word for word in dict.fromkeys(words) if word in wv.key_to_index]
    if len(dropped) == len(wv):
        raise ValueError("that would drop every word of the vocabulary")
    is_kept[[wv.key_to_index[word] for word in dropped]] = False
    vars(wv).update(vars(with_rows(wv, np.flatnonzero(is_kept))))
    states.follow_vocabulary(model, move_locks=True)
    set_subsampling(model)
    model.make_cum_table()
    model._rare_counts = model._rare_counts.after(words)
    return dropped
