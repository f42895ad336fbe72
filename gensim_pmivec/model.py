"""PMIVec: gensim's Word2Vec interface over the PMIVec model.

Every saved model names this module, so the class must stay importable from it.
"""

import inspect
import logging
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import ExitStack, closing, nullcontext
from dataclasses import replace
from typing import IO, Any, Literal

import numpy as np
from gensim import matutils
from gensim.models import KeyedVectors, Word2Vec
from gensim.models.fasttext import FastTextKeyedVectors
from gensim.models.phrases import FrozenPhrases
from gensim.models.word2vec import MAX_WORDS_IN_BATCH

from gensim_pmivec import _resuming, _storage
from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.settings import check_number, check_seed, usable_cores
from gensim_pmivec._core.state import State
from gensim_pmivec._core.vocabulary import TrimRule, noise_shares
from gensim_pmivec._corpus.corpus import Passes, Sentences
from gensim_pmivec._corpus.recipe import Recipe, recipe_of, set_recipe
from gensim_pmivec._corpus.sources import as_corpus, by_recipe, require_rereading, with_phrases
from gensim_pmivec._gensim import training, updating, vocabulary
from gensim_pmivec._gensim.starting import started_model
from gensim_pmivec._gensim.state import (
    Model,
    as_skip_gram,
    checked_settings,
    follow_settings,
    follow_vocabulary,
    initialize,
    set_subsampling,
    sync,
)
from gensim_pmivec._io.paths import FilePath, redacted_event
from gensim_pmivec._keyed_vectors import adapt_to_keys, counts, with_vectors
from gensim_pmivec._queries import pmi as probabilities
from gensim_pmivec._queries.inference import inferred_vectors
from gensim_pmivec._queries.recommending import Recommender
from gensim_pmivec._queries.sentences import check_weighting, mean_vectors
from gensim_pmivec._queries.subwords import check_subword_settings, subword_vectors
from gensim_pmivec._storage import migrations, model_file
from gensim_pmivec._training.local import measure_loss
from gensim_pmivec._warning import warn
from gensim_pmivec.callbacks import Checkpoint
from gensim_pmivec.errors import InputError, InputTypeError, ModelError

__all__ = ["PMIVec"]

logger = logging.getLogger(__name__)


class PMIVec(Model):
    """Word vectors by PMIVec (Yao, Zhuang, Wang and Li, 2022), trained and used as `Word2Vec`'s are.

    It takes the arguments of :class:`gensim.models.Word2Vec`, in the same positions, and seven more.
    Three defaults differ: `sg` is 1, `sample="auto"` follows the size of the vocabulary, and
    `workers=None` takes all the cores that the process may use.

    Parameters
    ----------
    objective : {"calibrated", "paper"}
        What the energy models: PMI, or log p(context | word) as in the paper.
    pair_weight : float
        The weight of the word-pair loss beside the single-word loss.
    shared_negatives : int
        How many noise words are drawn for, and shared by, each 64 words of text.
    init_angle : float
        The widest angle between two start vectors under the paper's objective, in degrees.
    deterministic : bool
        Give bit for bit the same vectors for one `seed`, from any number of `workers`. It is a little slower.
    shuffle : bool or "auto"
        Train on the sentences in a new random order in each epoch, so that the last ones do not count most.
        "auto" shuffles any corpus that is read once: files, lists and iterators.
    cache_corpus : bool
        Read files, lists and iterators once, and replay their word ids. Others are read on every pass.

    Attributes
    ----------
    wv : KeyedVectors
        The context vectors, which are the model's output.
    loss_history : list of float
        The mean loss per context word in each epoch so far.

    Examples
    --------
    >>> from gensim.test.utils import common_texts
    >>> model = PMIVec(common_texts, min_count=1)
    >>> model.wv["computer"].shape
    (100,)
    """

    def __init__(
        self,
        sentences: Sentences | None = None,
        corpus_file: FilePath | None = None,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float | Literal["auto"] = "auto",
        seed: int = 1,
        workers: int | None = None,
        min_alpha: float = 0.0001,
        sg: int = 1,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        trim_rule: TrimRule = None,
        sorted_vocab: int = 1,
        batch_words: int = MAX_WORDS_IN_BATCH,
        compute_loss: bool = False,
        callbacks: Iterable[Any] = (),
        comment: str | None = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        *,
        objective: str = "calibrated",
        pair_weight: float = 1.0,
        shared_negatives: int = 32,
        init_angle: float = 30.0,
        deterministic: bool = False,
        shuffle: bool | Literal["auto"] = "auto",
        cache_corpus: bool = True,
    ) -> None:
        arguments = as_skip_gram(dict(locals()))
        chosen_workers = usable_cores() if workers is None else None
        settings = checked_settings(arguments | {"workers": chosen_workers or workers})
        check_seed("seed", seed)
        chosen_sample = hp.GENSIMS_SAMPLE if sample == "auto" else None
        self._state = State(chosen_workers=chosen_workers, chosen_sample=chosen_sample)
        self.__dict__.update(vars(settings))
        self.loss_history: list[float] = []
        arguments |= vars(settings) | {"callbacks": training.checked_callbacks(callbacks)}
        arguments["sample"] = chosen_sample or settings.sample
        with ExitStack() as stack:
            if sentences is not None or corpus_file is not None:
                corpus = as_corpus(sentences, corpus_file)
                if settings.max_vocab_size:
                    require_rereading(corpus, "with max_vocab_size")
                # build_vocab and train share one reading, unless a subclass's own expect the arguments.
                cls = type(self)
                is_overridden = cls.build_vocab is not PMIVec.build_vocab or cls.train is not PMIVec.train
                if corpus.passes is Passes.ONCE or not is_overridden:
                    arguments["sentences"] = stack.enter_context(training.for_many_passes(corpus, settings))
                    arguments["corpus_file"] = None
            super().__init__(**{name: arguments[name] for name in inspect.signature(Word2Vec).parameters})

    @classmethod
    def start_from(
        cls,
        source: FilePath | KeyedVectors | Word2Vec,
        sentences: Sentences | None = None,
        corpus_file: FilePath | None = None,
        *,
        limit: int | None = None,
        callbacks: Iterable[Any] = (),
        **settings: Any,
    ) -> "PMIVec":
        """A model that starts from these vectors and, if a corpus is given, is updated with it.

        `source` is `KeyedVectors` or a model, which is not changed, or a file: word2vec's text or binary,
        GloVe's text, Facebook's .bin, or one that gensim saved. That last kind is unpickled, so use only
        files that you trust. `limit` keeps so many of its commonest words. `settings` are the constructor's.
        Of a skip-gram model, both matrices, the counts, `window` and `min_count` are taken over.
        """
        has_corpus = sentences is not None or corpus_file is not None
        corpus = as_corpus(sentences, corpus_file, strict=True) if has_corpus else None
        callbacks = training.checked_callbacks(callbacks)
        trim_rule = settings.pop("trim_rule", None)
        model = started_model(cls, source, limit, settings)
        if corpus is not None:
            model.update(corpus, trim_rule=trim_rule, callbacks=callbacks)
        return model

    @property
    def recipe(self) -> Recipe | None:
        """How raw text becomes this model's words. It is None if the corpus did not say; it can be set."""
        return recipe_of(self.wv)

    @recipe.setter
    def recipe(self, recipe: Recipe | None) -> None:
        set_recipe(self.wv, recipe)

    @property
    def phrases(self) -> FrozenPhrases | None:
        """The last phrases of the recipe."""
        return self.recipe.phrases[-1] if self.recipe and self.recipe.phrases else None

    @phrases.setter
    def phrases(self, phrases: FrozenPhrases | None) -> None:
        if phrases or self.recipe:
            self.recipe = replace(
                self.recipe or Recipe(tokenized=True), phrases=(phrases,) if phrases else ()
            )

    # The vocabulary

    def build_vocab(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: FilePath | None = None,
        update: bool = False,
        progress_per: int = 10000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule = None,
        **kwargs: Any,
    ) -> None:
        """Count a corpus and make the vocabulary of it, or with `update` add to it, as `Word2Vec` does.

        A model that started from given vectors always adds to its vocabulary.
        """
        corpus = as_corpus(corpus_iterable, corpus_file)
        options = {"keep_raw_vocab": keep_raw_vocab, "trim_rule": trim_rule, **kwargs}
        with training.Rollback(self):
            follow_settings(self)
            was_built = bool(self._state.weights.keys)
            if was_built and (update or self._state.source):
                return updating.add_text(self, corpus, progress_per, options)
            vocabulary.count_text(self, corpus, progress_per, trim_rule)
            vocabulary.admit_counted_words(self, corpus, update, options)
            self._state = replace(self._state, earlier_text=(0, 0))
            if corpus.recipe or was_built:  # or else the user may have set one beforehand
                self.recipe = corpus.recipe

    def build_vocab_from_freq(
        self,
        word_freq: dict[Any, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule = None,
        update: bool = False,
    ) -> None:
        """Make the vocabulary of given counts, or add to it, as `Word2Vec` does."""
        with training.Rollback(self):
            super().build_vocab_from_freq(word_freq, keep_raw_vocab, corpus_count, trim_rule, update)

    def scan_vocab(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: FilePath | None = None,
        progress_per: int = 10000,
        workers: int | None = None,
        trim_rule: TrimRule = None,
    ) -> tuple[int, int]:
        """Count the corpus's words into `raw_vocab`. Returns the numbers of words and of sentences."""
        corpus = as_corpus(corpus_iterable, corpus_file)
        if self.max_vocab_size and not corpus.keeps_rare_words:
            return super().scan_vocab(corpus, progress_per=progress_per, trim_rule=trim_rule)
        by_word, words, sentences = corpus.count(int(self.batch_words), workers=int(workers or self.workers))
        self.raw_vocab = defaultdict(int, by_word)
        logger.info(
            "collected %i word types from a corpus of %i raw words and %i sentences",
            len(self.raw_vocab), words, sentences,
        )  # fmt: skip
        return words, sentences

    def prepare_vocab(
        self,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        """Turn `raw_vocab` into the vocabulary, as `Word2Vec` does. One with no words is an error."""
        check_number("sample", sample or 0, 0)
        follow_settings(self)
        update = update or bool(self._state.source)
        min_count = min_count or self.min_count
        return vocabulary.prepare(self, update, keep_raw_vocab, trim_rule, min_count, sample, dry_run)

    def add_null_word(self) -> None:
        """Add the word "\\0", unless it is there already."""
        if "\0" not in self.wv.key_to_index:
            super().add_null_word()

    def make_cum_table(self, domain: int = 2**31 - 1) -> None:
        """Fill in gensim's `cum_table`. Training draws the same distribution from an alias table."""
        count = counts(self.wv) if "count" in self.wv.expandos else np.zeros(0)
        shares = noise_shares(count, self.ns_exponent)
        self.cum_table = np.round(np.minimum(shares.cumsum(), 1) * domain).astype(np.uint32)

    def create_binary_tree(self) -> None:
        """Not available: the tree is for hierarchical softmax."""
        raise ModelError("create_binary_tree is for hierarchical softmax, which PMIVec does not have")

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        """The bytes that each part of the model takes while it trains, and their total."""
        words = vocab_size or len(self.wv)
        ours = {"scalars": 16 * words, "locks": 4 * words, "training_tables": 28 * words}
        report = super().estimate_memory(words, {**(report or {}), **ours})
        if self.objective != "paper":
            report["total"] -= report.pop("syn1neg", 0)
        return report

    # The weights

    def prepare_weights(self, update: bool = False) -> None:
        """Give start values to all weights, or with `update` to those of new words."""
        super().prepare_weights(update or bool(self._state.source))

    def init_weights(self) -> None:
        """Set every weight to its start value."""
        if len(self.wv):
            initialize(self)
        self.loss_history = []
        self._state = replace(self._state, run=None)

    def update_weights(self) -> None:
        """Bring the weights into step with `wv`: old words keep theirs, and new words get start values."""
        follow_vocabulary(self, move_locks=True)

    def reset_from(self, other_model: Word2Vec) -> None:
        """Take a copy of another model's vocabulary, with fresh weights."""
        if not len(other_model.wv):
            raise ModelError("the other model has no vocabulary")
        self.wv = with_vectors(other_model.wv, np.zeros((0, self.vector_size), np.float32))
        self.corpus_count = other_model.corpus_count
        self.corpus_total_words = other_model.corpus_total_words
        earlier_text = other_model._state.earlier_text if isinstance(other_model, Model) else (0, 0)
        self._state = replace(self._state, earlier_text=earlier_text)
        set_subsampling(self)
        self.make_cum_table()
        self.init_weights()

    # Training

    def train(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: FilePath | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = False,
        callbacks: Iterable[Any] = (),
    ) -> tuple[int, int]:
        """Train as `Word2Vec.train` does. Returns the numbers of words trained on and of words read."""
        changes = {
            "alpha": self.alpha if start_alpha is None else start_alpha,
            "min_alpha": self.min_alpha if end_alpha is None else end_alpha,
            "epochs": epochs,
            "compute_loss": bool(compute_loss),
        }
        if total_examples is None and total_words is None:
            raise InputError("train needs total_examples, usually model.corpus_count, or else total_words")
        if epochs is None:
            raise InputError("train needs a number of epochs: usually epochs=model.epochs")
        follow_settings(self)
        follow_vocabulary(self)
        settings = checked_settings(vars(self) | changes)
        check_number("total_examples", total_examples or 0, 0)
        check_number("total_words", total_words or 0, 0)
        check_number("queue_factor", queue_factor, 0, 10_000)
        callbacks = training.checked_callbacks(callbacks)
        corpus = with_phrases(as_corpus(corpus_iterable, corpus_file), self.recipe)
        is_streamed = not settings.shuffle or (settings.shuffle == "auto" and corpus.passes is Passes.ONCE)
        once = epochs == 1 and is_streamed and not any(isinstance(each, Checkpoint) for each in callbacks)
        reading = nullcontext(corpus) if once else training.for_many_passes(corpus, settings)
        with training.Rollback(self) as rollback:
            self.__dict__.update(changes)
            self._check_training_sanity(epochs, total_examples, total_words)
            self.add_lifecycle_event(
                "train",
                msg=f"training model with {self.workers} workers on {len(self.wv)} vocabulary and "
                f"{self.vector_size} features, using objective={self.objective} sample={self.sample} "
                f"negative={self.negative} window={self.window} shrink_windows={self.shrink_windows}",
            )
            updating.weigh_source_by_totals(self, total_examples, total_words)
            training.start_run(self, total_examples, total_words)
            with reading as corpus:
                total = training.train_on_threads(
                    self, corpus, [*callbacks, rollback], int(queue_factor), report_delay
                )
        return total.kept_words, total.words

    def update(
        self,
        sentences: Sentences | None = None,
        corpus_file: FilePath | None = None,
        *,
        trim_rule: TrimRule = None,
        callbacks: Iterable[Any] = (),
    ) -> list[Any]:
        """Count some new text, add its new words, and train on it for `epochs`. Returns the new words.

        A word joins once it has `min_count` uses in all the text so far, and starts from its contexts.
        """
        follow_settings(self)
        callbacks, old_words = training.checked_callbacks(callbacks), len(self.wv)
        corpus = by_recipe(as_corpus(sentences, corpus_file, strict=True), self.recipe)
        settings = checked_settings(vars(self))
        with training.Rollback(self) as rollback, training.for_many_passes(corpus, settings) as corpus:
            self.build_vocab(corpus, update=bool(self._state.weights.keys), trim_rule=trim_rule)
            if self.corpus_total_words:
                totals = self.corpus_count, self.corpus_total_words
                self.train(corpus, None, *totals, epochs=self.epochs, callbacks=[*callbacks, rollback])
            else:
                warn("the update has no words, so nothing was learned")
        return self.wv.index_to_key[old_words:]

    def drop(self, words: Iterable[Any]) -> list[Any]:
        """Take these words out of the model, and return those that it had. The others keep their vectors."""
        return updating.drop_words(self, _listed(words, "drop"))

    @classmethod
    def resume(
        cls,
        path: FilePath,
        sentences: Sentences | None = None,
        corpus_file: FilePath | None = None,
        *,
        callbacks: Iterable[Any] = (),
        **settings: Any,
    ) -> "PMIVec":
        """Finish the run that a `Checkpoint` saved at `path`, checkpointing as before, and return the model.

        The corpus, any `EarlyStopping` and any `settings` must be the run's own, except for `workers`
        and `cache_corpus`.
        """
        corpus = as_corpus(sentences, corpus_file)
        model = cls.load(path)
        _resuming.resume(model, path, with_phrases(corpus, model.recipe), callbacks, as_skip_gram(settings))
        return model

    def held_out_loss(self, sentences: Sentences | None = None, corpus_file: FilePath | None = None) -> float:
        """The mean loss per context word on some text, as in `loss_history`. Nothing is learned."""
        corpus = by_recipe(as_corpus(sentences, corpus_file, strict=True), self.recipe)
        with closing(corpus.batches(self.wv.key_to_index, MAX_WORDS_IN_BATCH)) as batches:
            loss = measure_loss(sync(self).validated(), batches)
        if np.isnan(loss):
            raise InputError("no sentence of this text has two known words left after subsampling")
        return loss

    def _check_corpus_sanity(
        self, corpus_iterable: Sentences | None = None, corpus_file: FilePath | None = None, passes: int = 1
    ) -> None:
        as_corpus(corpus_iterable, corpus_file)

    # Queries

    def score(self, sentences: Sentences, *args: Any, **kwargs: Any) -> np.ndarray:
        """Not available: gensim scores sentences only by hierarchical softmax."""
        raise ModelError(
            "score needs hierarchical softmax, which PMIVec does not have; held_out_loss measures fit to text"
        )

    def predict_output_word(
        self, context_words_list: Iterable[Any], topn: int = 10
    ) -> list[tuple[Any, float]] | None:
        """The likeliest centre words for these context words, with their probabilities."""
        words, known = _listed(context_words_list, "predict_output_word"), self.wv.key_to_index
        state, rows = sync(self).with_lengths(), [known[word] for word in words if word in known]
        if not rows:
            logger.warning("All the input context words are out-of-vocabulary for the current model.")
            return None
        likelihoods = probabilities.centre_probabilities(state, rows, average=bool(self.cbow_mean))
        best = matutils.argsort(likelihoods, topn, reverse=True)
        return [(self.wv.index_to_key[row], float(likelihoods[row])) for row in best]

    def recommend(
        self,
        histories: Iterable[Iterable[Any]],
        topn: int = 10,
        *,
        exclude_seen: bool = True,
        candidates: Iterable[Any] | None = None,
    ) -> list[list[tuple[Any, float]]]:
        """For each history, a list of items with the oldest first, the likeliest next items and their scores.

        Recent items count more. Unknown items are skipped, and a history with none known gets the commonest.
        `exclude_seen` leaves out a history's own items, and `candidates` all items but these.
        Each call first goes over the whole model, so to answer histories one at a time, keep a `recommender`.
        """
        return self.recommender().recommend(histories, topn, exclude_seen=exclude_seen, candidates=candidates)

    def recommender(self) -> Recommender:
        """The model as it is now, ready for `recommend`, and with the vectors for an inner-product index."""
        state = sync(self)
        vectors = state.weights.trained_coordinates()
        return Recommender(state.weights.keys, *vectors, state.words.counts, state.is_known())

    def pmi(self, a: Any, b: Any) -> Any:
        """The model's estimate of pointwise mutual information, in nats.

        Two words give a float. Two sequences of words, of equal length, give an array.
        """
        state, rows_of = sync(self).with_lengths(), self.wv.key_to_index
        single = _is_word(a, self.wv)
        if single != _is_word(b, self.wv):
            raise InputTypeError("pmi takes two words, or two sequences of words")
        left = probabilities.rows_with_pmi(state, rows_of, [a] if single else a)
        right = probabilities.rows_with_pmi(state, rows_of, [b] if single else b)
        if len(left) != len(right):
            raise InputError(f"pmi takes sequences of equal length, not {len(left)} and {len(right)} words")
        values = probabilities.pmi(state, left, right)
        return float(values[0]) if single else values

    def most_associated(self, word: Any, topn: int = 10) -> list[tuple[Any, float]]:
        """The words of highest PMI with `word`, its collocates, each with that PMI. There may be fewer."""
        check_number("topn", topn, 0, whole=True)
        if not isinstance(word, Hashable):
            raise InputTypeError(f"most_associated takes one word, not {word!r:.60}")
        state = sync(self).with_lengths()
        [row] = probabilities.rows_with_pmi(state, self.wv.key_to_index, [word])
        return probabilities.collocates(state, row, int(topn))

    def infer_vectors(self, sentences: Iterable[str | Sequence[Any]], words: Iterable[Any]) -> KeyedVectors:
        """Vectors in the space of `wv` for these words, known or not, from their contexts in `sentences`.

        A sentence is a list of words, or raw text if the model has a `recipe`. A phrase is a string with
        spaces, or a tuple. A word with no usable context is left out, and a warning names it.
        """
        words = _listed(words, "infer_vectors")
        return inferred_vectors(sync(self), self.wv, sentences, words)

    @property
    def word_vectors(self) -> KeyedVectors:
        """The unit word vectors I as they are now, read-only."""
        view = sync(self).weights.word_vectors().view()
        view.flags.writeable = False
        return with_vectors(self.wv, view)

    @property
    def syn1neg(self) -> np.ndarray | None:
        """The unit word vectors I. Under the default objective they are made from `wv` on demand."""
        if self._is_tied():
            return self.word_vectors.vectors
        if "syn1neg" not in vars(self):
            raise AttributeError("this model has no syn1neg")
        return vars(self)["syn1neg"]

    @syn1neg.setter
    def syn1neg(self, vectors: np.ndarray | None) -> None:
        if vectors is not None and self._is_tied():
            raise AttributeError(
                "syn1neg follows from wv.vectors, and cannot be set unless objective='paper'"
            )
        self.__dict__["syn1neg"] = vectors

    @syn1neg.deleter
    def syn1neg(self) -> None:
        self.__dict__.pop("syn1neg", None)

    def _is_tied(self) -> bool:
        """False while the model is being loaded or saved, when it has no state."""
        return "_state" in vars(self) and self._state.weights.is_tied

    def subword_vectors(
        self,
        *,
        min_n: int = 3,
        max_n: int = 6,
        bucket: int | None = None,
        spelling_weight: float | Literal["auto"] = "auto",
    ) -> FastTextKeyedVectors:
        """Vectors for any word, known or not, from character n-grams that are fitted to `wv`.

        Parameters
        ----------
        min_n, max_n, bucket : int
            As in gensim's `FastText`. By default there are five buckets a word, from 50,000 to 2 million.
        spelling_weight : float or "auto"
            How much a known word leans on its spelling, from 0, not at all, to 1, wholly. More helps
            grammar and costs meaning. "auto" follows how well spelling predicts this model's vectors.
        """
        check_subword_settings(min_n, max_n, bucket, spelling_weight)
        return subword_vectors(sync(self), self.wv, min_n, max_n, bucket, spelling_weight)

    def sentence_vectors(
        self,
        sentences: Iterable[str | Sequence[Any]],
        *,
        weighting: str = "uniform",
        subwords: bool | FastTextKeyedVectors = False,
    ) -> np.ndarray:
        """A row for each sentence: the mean of its words, which `weighting` may weight by "sif" or "length".

        A sentence is a list of words, or raw text if the model has a `recipe`.
        Unknown words are left out, and a sentence with no known word gives zeros. They count with
        `subwords`: the result of `subword_vectors`, or True to make that for this one call.
        """
        check_weighting(weighting)
        if isinstance(subwords, bool | np.bool_):
            vectors = self.subword_vectors() if subwords else self.wv
        elif isinstance(subwords, FastTextKeyedVectors):
            vectors = subwords
        else:
            raise InputTypeError(f"subwords must be a bool or subword_vectors' result, not {subwords!r:.60}")
        return mean_vectors(vectors, sentences, weighting, self.recipe)

    # Storage

    def save(
        self,
        fname_or_handle: FilePath | IO[bytes],
        separately: list[str] | None = None,
        sep_limit: int = 10 * 1024**2,
        ignore: Iterable[str] = frozenset(),
        pickle_protocol: int = 5,
    ) -> None:
        """Save to a path, a URL or an open file, as one file. A path is replaced whole or not at all.

        `load` can map the arrays that `separately` names, or else those of `sep_limit` numbers or more.
        """
        model_file.save(self, fname_or_handle, separately, sep_limit, ignore, pickle_protocol)

    @classmethod
    def load(cls, fname: FilePath | IO[bytes], mmap: str | None = None, *, rethrow: bool = False) -> "PMIVec":
        """Open a saved model. This unpickles, so use it only on files that you trust."""
        return model_file.load(PMIVec, fname, mmap)

    def add_lifecycle_event(self, event_name: str, log_level: int = logging.INFO, **event: Any) -> None:
        """As in gensim, but a URL is recorded without its login and query."""
        super().add_lifecycle_event(event_name, log_level, **redacted_event(event))

    def _load_specials(self, fname: str, mmap: str | None, compress: bool, subname: Any) -> None:
        def read_side_files(owner: Any, prefix: str) -> None:
            # Word2Vec's own method needs a model that is up to date, so it comes last.
            reader: Any = super(Word2Vec, self) if owner is self else owner
            reader._load_specials(prefix, mmap, compress, subname)

        model_file.finish_loading(self, fname, mmap, read_side_files)
        super()._load_specials(fname, mmap, compress, subname)

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = type(self), _storage.FORMAT_VERSION
        return _storage.blank_model, arguments, migrations.pickled_attributes(self.__dict__)

    def __setstate__(self, state: dict[str, Any]) -> None:
        migrations.restore(self.__dict__, state)
        adapt_to_keys(self.wv)


def _listed(words: Iterable[Any], method: str) -> list[Any]:
    if isinstance(words, str | bytes) or not isinstance(words, Iterable):
        raise InputTypeError(f"{method} takes a list of words, such as [{words!r:.60}]")
    return list(words)


def _is_word(value: Any, wv: KeyedVectors) -> bool:
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        return True
    return isinstance(value, Hashable) and value in wv.key_to_index
