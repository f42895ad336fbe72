"""PMIDoc2Vec: gensim's Doc2Vec interface over the table that `DocumentEncoder` fits.

Every saved model names this module, so the class must stay importable from it.
"""

import logging
from array import array
from collections.abc import Iterable, Iterator, Sequence
from time import perf_counter
from typing import IO, Any, NoReturn

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.doc2vec import Doc2Vec, TaggedLineDocument
from scipy import sparse

from gensim_pmivec import _storage
from gensim_pmivec._core.linalg import unit, used_columns
from gensim_pmivec._corpus.cache import Cache
from gensim_pmivec._corpus.checks import warn_if_unsegmented
from gensim_pmivec._corpus.corpus import Corpus, Passes
from gensim_pmivec._corpus.iterables import IterableCorpus
from gensim_pmivec._gensim.training import checked_callbacks
from gensim_pmivec._io.paths import FilePath, redacted_event
from gensim_pmivec._storage import model_file
from gensim_pmivec._warning import warn
from gensim_pmivec.documents import text_vectors
from gensim_pmivec.documents._training import blocks, trained_table, word_model
from gensim_pmivec.errors import InputTypeError, ModelError

__all__ = ["PMIDoc2Vec"]

_START_AGAIN = "use infer_vector for new documents, or make a new model of the old and the new ones together"


class PMIDoc2Vec(Doc2Vec):
    """Vectors for tagged documents, fitted as `DocumentEncoder`'s are, and used as `Doc2Vec`'s are.

    It takes the arguments of :class:`gensim.models.doc2vec.Doc2Vec`, in the same positions. Those that choose
    the vocabulary act as there, and so do `vector_size`, `seed`, `workers` and `callbacks`. Those of
    Doc2Vec's own training, such as `dm`, `epochs`, `window` and `alpha`, have no effect.

    Parameters
    ----------
    deterministic : bool
        Give bit for bit the same vectors for one `seed`, from any number of `workers`.

    Attributes
    ----------
    dv : KeyedVectors
        For each tag, the mean of its documents' vectors, scaled to length 1.
    wv : KeyedVectors
        The table of words, in the same space. A document's vector is the direction of its words' mean.

    Examples
    --------
    >>> from gensim.models.doc2vec import TaggedDocument
    >>> from gensim.test.utils import common_texts
    >>> documents = [TaggedDocument(words, [number]) for number, words in enumerate(common_texts)]
    >>> model = PMIDoc2Vec(documents, min_count=1)
    >>> model.dv.most_similar([model.infer_vector(["graph", "minors", "survey"])])[0][0]
    8
    """

    def __init__(
        self,
        documents: Iterable[Any] | None = None,
        corpus_file: FilePath | None = None,
        vector_size: int = 100,
        *args: Any,
        seed: int = 1,
        workers: int | None = None,
        deterministic: bool = False,
        **kwargs: Any,
    ) -> None:
        checked = word_model(vector_size, {"seed": seed, "workers": workers, "deterministic": deterministic})
        self.deterministic = checked.deterministic
        # The size of the latest fit: each tag's number of words, and then each word's count.
        self._fitted_counts: np.ndarray | None = None
        kwargs |= {"seed": seed, "workers": checked.workers, "hs": 0}
        super().__init__(documents, corpus_file, int(vector_size), *args, **kwargs)

    def __str__(self) -> str:
        return f"{type(self).__name__}<{len(self.dv)} tags, {len(self.wv)} words, d{self.vector_size}>"

    def __getitem__(self, tag: Any) -> np.ndarray:
        """Return the vector of a word or a tag. Doc2Vec's own would take the tag 7 for the eighth word."""
        if isinstance(tag, int | np.integer) and tag not in self.wv.key_to_index:
            return self.dv[tag]
        return super().__getitem__(tag)

    # The vocabulary

    def build_vocab(
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: FilePath | None = None,
        update: bool = False,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        """Count the documents' words and tags, as `Doc2Vec` does. A vocabulary cannot be updated."""
        _refuse_update(update)
        self._check_corpus_sanity(corpus_iterable, corpus_file)
        super().build_vocab(corpus_iterable, corpus_file, False, *args, **kwargs)

    def _scan_vocab(self, corpus_iterable: Iterable[Any], progress_per: int, trim_rule: Any) -> Any:
        self.dv.key_to_index = {}  # or else the tags of an earlier corpus would stay
        return super()._scan_vocab(_checked(corpus_iterable), progress_per, trim_rule)

    def prepare_vocab(self, update: bool = False, *args: Any, **kwargs: Any) -> dict[str, int]:
        """Turn `raw_vocab` into the vocabulary, as `Doc2Vec` does."""
        _refuse_update(update)
        warn_if_unsegmented(self.raw_vocab or {})
        return super().prepare_vocab(False, *args, **kwargs)

    def init_weights(self) -> None:
        """Give words and tags short random vectors. A tag keeps its own if it has no known word."""
        for offset, vectors in enumerate([self.wv, self.dv]):
            vectors.vectors = np.zeros((0, self.vector_size), np.float32)
            vectors.resize_vectors(seed=None if self.seed is None else self.seed + offset)
        self._fitted_counts = None

    def update_weights(self) -> None:
        """Not available: the table is fitted to all the documents at once."""
        _refuse_update(True)

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        """The bytes that each part of the fitted model takes, and their total."""
        report = super().estimate_memory(vocab_size, report)
        report["total"] -= report.pop("syn1neg", 0)
        return report

    # Fitting and inference

    def train(
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: FilePath | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        callbacks: Iterable[Any] = (),
        **kwargs: Any,
    ) -> None:
        """Fit `wv` and `dv` afresh to these documents. To `callbacks`, that is one epoch.

        A later call needs all the documents of the one before, since it replaces every vector.
        """
        self._check_corpus_sanity(corpus_iterable, corpus_file)
        callbacks = checked_callbacks(callbacks)
        if not len(self.wv.vectors):
            raise ModelError(
                f"the vocabulary is empty: call build_vocab, or lower min_count={self.min_count}"
            )
        settings = {name: getattr(self, name) for name in ("seed", "workers", "deterministic")}
        model = word_model(self.vector_size, settings)
        started = perf_counter()
        for callback in callbacks:
            callback.on_train_begin(self)
        for callback in callbacks:
            callback.on_epoch_begin(self)

        tags = _Tags(self.dv)
        documents = TaggedLineDocument(corpus_file) if corpus_iterable is None else corpus_iterable
        with Cache(IterableCorpus(tags.read(documents), Passes.ONCE), model.batch_words) as corpus:
            by_word = corpus.count(model.batch_words).by_word
            if self.wv.key_to_index.keys().isdisjoint(by_word):
                raise ModelError("the documents have no word of the vocabulary, or are used up")
            counts = np.concatenate([tags.words(), [by_word.get(word, 0) for word in self.wv.index_to_key]])
            _refuse_missing_documents(counts, self._fitted_counts)
            if tags.unknown:
                warn(f"tags that build_vocab did not see get no vector, such as {tags.unknown[0]!r}")
            table = trained_table(corpus, self.wv.index_to_key, self.vector_size, model, [], progress=False)
            sums = tags.sums(corpus, self.wv.key_to_index, table)
        self.wv.vectors = table
        self.dv.vectors = np.where(sums.any(axis=1, keepdims=True), unit(sums), self.dv.vectors)
        self._fitted_counts = counts
        self._clear_post_train()
        self.train_count += 1
        self.total_train_time += perf_counter() - started
        self.add_lifecycle_event("train", msg=f"fitted {self}")

        for callback in callbacks:
            callback.on_epoch_end(self)
        for callback in callbacks:
            callback.on_train_end(self)

    def infer_vector(
        self,
        doc_words: Iterable[Any],
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> np.ndarray:
        """Return the words' vector, of length 1, or zeros if none is known. It is the same each time."""
        if isinstance(doc_words, str | bytes) or hasattr(doc_words, "tags"):
            raise InputTypeError(f"infer_vector takes a list of words, not {doc_words!r:.60}")
        if self._fitted_counts is None:
            raise ModelError("infer_vector needs a model that has been trained")
        [block] = blocks(IterableCorpus([list(doc_words)]), self.wv.key_to_index)
        return text_vectors(self.wv.vectors, block)[0]

    def score(self, sentences: Any, *args: Any, **kwargs: Any) -> NoReturn:
        """Not available: gensim scores sentences only by hierarchical softmax."""
        raise ModelError("score needs hierarchical softmax, which PMIDoc2Vec does not have")

    def create_binary_tree(self) -> NoReturn:
        """Not available: the tree is for hierarchical softmax."""
        raise ModelError("create_binary_tree is for hierarchical softmax, which PMIDoc2Vec does not have")

    def predict_output_word(self, context_words_list: Any, topn: int = 10) -> NoReturn:
        """Not available: the table does not predict words."""
        raise ModelError("predict_output_word needs output weights, which PMIDoc2Vec lacks and PMIVec has")

    # Storage

    def save(
        self,
        fname_or_handle: FilePath | IO[bytes],
        separately: list[str] | None = None,
        sep_limit: int = 10 * 1024**2,
        ignore: Iterable[str] = frozenset(),
        pickle_protocol: int = 5,
    ) -> None:
        """Save as one file, as `PMIVec.save` does."""
        model_file.save(self, fname_or_handle, separately, sep_limit, ignore, pickle_protocol)

    @classmethod
    def load(cls, fname: FilePath | IO[bytes], mmap: str | None = None) -> "PMIDoc2Vec":
        """Open a saved model. This unpickles, so use it only on files that you trust."""
        return model_file.load(PMIDoc2Vec, fname, mmap)

    def add_lifecycle_event(self, event_name: str, log_level: int = logging.INFO, **event: Any) -> None:
        """As in gensim, but a URL is recorded without its login and query."""
        super().add_lifecycle_event(event_name, log_level, **redacted_event(event))

    def _load_specials(self, fname: str, mmap: str | None, compress: bool, subname: Any) -> None:
        model_file.read_trailing_arrays(self, fname, mmap)
        super()._load_specials(fname, mmap, compress, subname)

    def __reduce__(self) -> tuple[Any, ...]:
        # Nothing draws from `random`, and its pickle would not open under another NumPy.
        attributes = vars(self) | {"random": None, "_format_version": _storage.FORMAT_VERSION}
        return _storage.blank_model, (type(self), _storage.FORMAT_VERSION), attributes


class _Tags:
    """Which documents have which tags, as rows of `dv`."""

    def __init__(self, dv: KeyedVectors) -> None:
        self._dv = dv
        self._rows = array("q")
        self._bounds = array("q", [0])
        self._lengths = array("q")
        self.unknown: list[Any] = []  # the first that `dv` lacks

    def read(self, documents: Iterable[Any]) -> Iterator[Sequence[Any]]:
        """Yield each document's words, and note its tags."""
        for document in _checked(documents):
            for tag in document.tags:
                if tag in self._dv:
                    self._rows.append(self._dv.get_index(tag))
                elif not self.unknown:
                    self.unknown.append(tag)
            self._bounds.append(len(self._rows))
            self._lengths.append(len(document.words))
            yield document.words

    def words(self) -> np.ndarray:
        """Count each tag's words."""
        return np.bincount(self._rows, np.repeat(self._lengths, np.diff(self._bounds)), len(self._dv))

    def sums(self, corpus: Corpus, word_rows: dict[Any, int], table: np.ndarray) -> np.ndarray:
        """Add up the vectors of each tag's documents."""
        entries = np.ones(len(self._rows), np.float32), np.asarray(self._rows), np.asarray(self._bounds)
        tagging = sparse.csr_array(entries, shape=(len(self._lengths), len(self._dv)))
        sums = np.zeros((len(self._dv), table.shape[1]), np.float32)
        start = 0
        for block in blocks(corpus, word_rows):
            used, part = used_columns(tagging[start : start + len(block.ends)])
            sums[used] += part.T @ text_vectors(table, block)
            start += len(block.ends)
        return sums


def _checked(documents: Iterable[Any]) -> Iterator[Any]:
    has_warned = False
    for number, document in enumerate(documents):
        if not (hasattr(document, "words") and isinstance(getattr(document, "tags", None), Iterable)):
            raise InputTypeError(f"document {number} is {document!r:.60}, not a TaggedDocument(words, [tag])")
        if isinstance(document.words, str | bytes):
            raise InputTypeError(f"the words of document {number} are a string: split it into a list")
        if isinstance(document.tags, str) and len(document.tags) > 1 and not has_warned:
            warn(f"each character of {document.tags!r:.60} becomes a tag: put a document's tag in a list")
            has_warned = True
        yield document


def _refuse_missing_documents(counts: np.ndarray, before: np.ndarray | None) -> None:
    if before is not None and (counts[: len(before)] < before[: len(counts)]).any():
        raise ModelError(
            "train fits every vector afresh, and some documents of the last call are missing: "
            f"give all of them in one call; or {_START_AGAIN}"
        )


def _refuse_update(update: bool) -> None:
    if update:
        raise ModelError(f"PMIDoc2Vec fits all its documents at once, and cannot be updated: {_START_AGAIN}")
