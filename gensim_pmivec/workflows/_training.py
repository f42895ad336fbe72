"""A training run from its files to its saved model."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phrases
from tqdm import tqdm

from gensim_pmivec import _resuming
from gensim_pmivec._core.settings import check_number
from gensim_pmivec._corpus.cache import Cache
from gensim_pmivec._corpus.checks import refuse_unsegmented
from gensim_pmivec._corpus.corpus import Corpus, Passes, Sentences
from gensim_pmivec._corpus.iterables import Phrased
from gensim_pmivec._corpus.raw import RawText
from gensim_pmivec._corpus.sources import as_corpus, by_recipe
from gensim_pmivec._gensim.state import as_skip_gram
from gensim_pmivec._gensim.training import checked_callbacks
from gensim_pmivec._io.outputs import checked_output
from gensim_pmivec._io.paths import FilePath, redact_url
from gensim_pmivec._io.vector_files import check_pickle_name
from gensim_pmivec._warning import in_python
from gensim_pmivec.callbacks import Checkpoint, EarlyStopping, ProgressBar
from gensim_pmivec.errors import InputError, InputTypeError
from gensim_pmivec.model import PMIVec
from gensim_pmivec.workflows._models import load_model, refuse_encoder


def train_model(
    corpus: Sentences | FilePath,
    output: FilePath | None = None,
    *,
    start_from: FilePath | KeyedVectors | Word2Vec | None = None,
    start_limit: int | None = None,
    follow_recipe: bool = False,
    phrases: bool = False,
    phrase_threshold: float = 10.0,
    held_out: Sentences | FilePath | None = None,
    patience: int = 1,
    min_delta: float = 0.0,
    stop_on: str = "loss",
    exclude_seen: bool = True,
    checkpoint: FilePath | None = None,
    resume: bool = False,
    overwrite: bool = False,
    progress: bool = False,
    callbacks: Iterable[Any] = (),
    **settings: Any,
) -> PMIVec:
    """Train a model, with any of phrases, early stopping, checkpoints and starting vectors.

    Files are read once for all of these steps. Every argument is checked before the long work.

    Parameters
    ----------
    corpus, held_out : path, or any corpus that `PMIVec` takes
        A file, folder or URL is read as `RawText`. The run stops when it no longer improves on `held_out`.
    output : path, optional
        Where to save the model. It may be `start_from` only if that is a trained PMIVec model.
    start_from, start_limit
        The `source` and `limit` of `PMIVec.start_from`.
    follow_recipe : bool
        Split a `RawText` as the text of `start_from` was split. A path always is.
    phrases, phrase_threshold
        Join pairs such as new_york, which gensim's `Phrases` finds in `corpus`. The model keeps them.
    patience, min_delta, stop_on, exclude_seen
        As for `EarlyStopping`, whose `measure` is `stop_on`.
    checkpoint, resume
        Where to save the run after each epoch, and whether to go on from that file if it exists yet.
    overwrite : bool
        Replace `output`, and a checkpoint that is not resumed.
    progress : bool
        Show progress bars.
    callbacks, settings
        As for `PMIVec`.
    """
    blank = PMIVec(**settings)
    callbacks = checked_callbacks(callbacks) + ([ProgressBar()] if progress else [])
    if resume and checkpoint is None:
        raise InputTypeError("resume needs a checkpoint")
    if start_limit is not None and start_from is None:
        raise InputTypeError("start_limit needs start_from")
    if phrases and start_from is not None:
        raise InputTypeError("phrases does not go with start_from, whose own phrases are used")
    if isinstance(start_from, str | os.PathLike):
        refuse_encoder(start_from)
    check_number("phrase_threshold", phrase_threshold, 1e-30)
    stopping = partial(
        EarlyStopping, patience=patience, min_delta=min_delta, measure=stop_on, exclude_seen=exclude_seen
    )
    stopping([])  # which checks its arguments
    inputs = [path for text in (corpus, held_out) if text is not None for path in _opened(text).paths]
    output, checkpoint = check_outputs(output, checkpoint, inputs, overwrite, resume)

    resumed = _open_checkpoint(checkpoint) if checkpoint and resume and checkpoint.exists() else None
    start = None
    if start_from is not None:
        start = resumed or PMIVec.start_from(start_from, limit=start_limit, **settings)
    if start and isinstance(start_from, str | os.PathLike):
        # A trained model may replace itself, as it loses nothing by that.
        check_outputs(None if start.train_count else output, checkpoint, [start_from], True, resume)

    with ExitStack() as caches:

        def read(text: Corpus) -> Corpus:
            if text.passes is Passes.FRESH or not blank.cache_corpus:
                return text
            cache = caches.enter_context(Cache(text, blank.batch_words))
            _count(cache, blank.batch_words, progress)
            return cache

        # The held-out text comes first, so that a bad file shows before the long work.
        held = None if held_out is None else read(_opened(held_out, start, follow_recipe))
        text = read(_opened(corpus, start, follow_recipe))
        if phrases:
            joiner = _learn_phrases(text, blank.min_count, phrase_threshold, progress)
            text = read(Phrased(text, joiner))
            held = None if held is None else read(Phrased(held, joiner))
        if held is not None:
            callbacks.append(stopping(held))
        if checkpoint:
            callbacks.append(Checkpoint(checkpoint, overwrite=True))
        if checkpoint and resumed:
            model = resumed
            _resuming.resume(model, checkpoint, text, callbacks, as_skip_gram(settings))
        elif start:
            model = start
            model.update(text, trim_rule=settings.get("trim_rule"), callbacks=callbacks)
        else:
            model = PMIVec(text, callbacks=callbacks, **settings)
    if np.isnan(model.loss_history).all():
        advice = in_python("pass RawText(path, paragraphs=True)")
        raise InputError(
            f"nothing was learned: the text needs lines of several words, or --paragraphs{advice}"
        )
    if phrases and not model.recipe:  # lists of words have no recipe to carry them
        model.phrases = joiner
    if output:
        model.save(output)
    return model


def check_outputs(
    output: FilePath | None, checkpoint: FilePath | None, inputs: list[Any], overwrite: bool, resume: bool
) -> tuple[Path | None, Path | None]:
    """Return the local paths of the model and the checkpoint, if both may be written."""

    def checked(name: FilePath | None, may_exist: bool, hint: str) -> Path | None:
        if name is None:
            return None
        path = checked_output(name, may_exist, inputs, hint + in_python("overwrite=True is --force"))
        check_pickle_name(name)
        return path

    model = checked(output, overwrite, "--force to replace it")
    run = checked(checkpoint, overwrite or resume, "--resume to go on from it, or --force to start again")
    if model and run and model.resolve() == run.resolve():
        raise InputError("the checkpoint and the model need different names")
    return model, run


def _open_checkpoint(path: Path) -> PMIVec:
    try:
        return load_model(path)
    except (InputError, FileNotFoundError) as error:  # a side file may be missing
        advice = "give --force in place of --resume" + in_python("overwrite=True in place of resume=True")
        raise InputError(f"{error}; to start again, {advice}") from error


def _opened(text: Sentences | FilePath, start: PMIVec | None = None, follow_recipe: bool = False) -> Corpus:
    """Return the text as a corpus, in the words of any model that the run starts from. Nothing is read."""
    if isinstance(text, str | os.PathLike):
        return _opened(RawText(text), start, follow_recipe=True)
    if isinstance(text, list | tuple) and text and isinstance(text[0], str | os.PathLike):
        raise InputTypeError("a list must hold lists of words: for several files, pass RawText(paths)")
    if start is None or not (start.recipe or start.train_count):  # published vectors tell nothing
        return as_corpus(text)
    if follow_recipe and isinstance(text, RawText):
        text = text.following(start.recipe)
    return by_recipe(text, start.recipe)


def _count(text: Corpus, batch_words: int, progress: bool) -> None:
    """Read the text, and refuse it if the built-in tokenizer cannot find its words."""
    # The delay keeps the bar from coming before the message about a file that cannot be read.
    with tqdm(desc="reading", unit=" words", unit_scale=True, delay=0.5, disable=not progress) as bar:
        counts = text.count(batch_words, lambda batch: bar.update(len(batch.ids)))
    if text.recipe and not text.recipe.tokenized:
        refuse_unsegmented(counts.by_word, ", ".join(map(redact_url, text.paths)) or "the text")


def _learn_phrases(text: Corpus, min_count: float, threshold: float, progress: bool) -> FrozenPhrases:
    with tqdm(iter(text), "finding phrases", unit=" sentences", unit_scale=True, disable=not progress) as bar:
        return Phrases(bar, max(min_count, 1), threshold, connector_words=ENGLISH_CONNECTOR_WORDS).freeze()
